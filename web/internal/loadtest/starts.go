package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// start is a step that a learner can start from.
type start struct {
	lesson *play.Lesson
	step   int
	// log is the arguments of "kubectl logs" for a pod whose log the learner follows, or empty.
	log string
}

// starts holds the course's steps, by kind.
type starts struct {
	// plain has the steps with no terminal, and labs has the steps with one.
	plain, labs []start
	// withLog has the labs in which an operator is running.
	withLog []start
}

func startsOf(course *play.Course) (starts, error) {
	var all starts
	for _, lesson := range course.Lessons() {
		for i, step := range lesson.Steps {
			at := start{lesson: lesson, step: i}
			if step.Lab == nil {
				all.plain = append(all.plain, at)
				continue
			}
			all.labs = append(all.labs, at)
			run, err := lesson.Begin(i)
			if err != nil {
				return all, err
			}
			at.log = operatorPod(run.Screen().Cluster)
			run.Close()
			if at.log != "" && len(step.Draw) == 0 {
				all.withLog = append(all.withLog, at)
			}
		}
	}
	return all, nil
}

// operatorPod returns kubectl's arguments for the pod of a running operator, or "" if no operator is running.
func operatorPod(cluster observe.View) string {
	for _, pod := range cluster.List(corev1.Resource("pods"), "") {
		if slices.ContainsFunc(cluster.Operators, func(o observe.Operator) bool { return o.Leader == pod.UID }) {
			return "-n " + pod.Namespace + " " + pod.Name
		}
	}
	return ""
}

// forLearner returns the steps that a learner chooses from. Of every twenty learners, five work in labs, and two of
// those five also follow a log.
func (s starts) forLearner(number int) []start {
	switch {
	case number%20 == 0 || number%20 == 8:
		return s.withLog
	case number%4 == 0:
		return s.labs
	}
	return s.plain
}
