package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// place is a step to start from. log, unless it is empty, names a pod whose log the learner follows.
type place struct {
	lesson *play.Lesson
	step   int
	log    string
}

// places are the course's steps: those with no terminal, those with one, and those of them in which an operator runs.
type places struct{ plain, labs, logs []place }

func placesOf(course *play.Course) (all places, _ error) {
	for _, lesson := range course.Lessons() {
		for i, step := range lesson.Steps {
			at := place{lesson: lesson, step: i}
			if step.Lab == nil {
				all.plain = append(all.plain, at)
				continue
			}
			all.labs = append(all.labs, at)
			run, err := lesson.Begin(i)
			if err != nil {
				return all, err
			}
			if at.log = operatorIn(run.Screen().Cluster); at.log != "" && len(step.Draw) == 0 {
				all.logs = append(all.logs, at)
			}
			run.Close()
		}
	}
	return all, nil
}

// operatorIn returns kubectl's arguments for the pod of any operator that runs, or "".
func operatorIn(cluster observe.View) string {
	for _, pod := range cluster.List(corev1.Resource("pods"), "") {
		if slices.ContainsFunc(cluster.Operators, func(o observe.Operator) bool { return o.Leader == pod.UID }) {
			return "-n " + pod.Namespace + " " + pod.Name
		}
	}
	return ""
}

// forLearner gives five learners in twenty the terminal labs, and two of those five a log to follow there.
func (p places) forLearner(number int) []place {
	switch {
	case number%20 == 0 || number%20 == 8:
		return p.logs
	case number%4 == 0:
		return p.labs
	}
	return p.plain
}
