package views

import (
	"slices"

	"oplab/internal/lesson/play"
)

// phaseTab is the link in the top bar for all the steps of one phase, such as "Watch".
type phaseTab struct {
	name string
	// step is the index that the tab links to: the current step if it is in this phase, or else the phase's first step.
	step          int
	done, current bool
}

// phaseTabs returns a tab for each phase of the lesson, in the order in which the phases first appear.
func phaseTabs(screen play.Screen) (tabs []phaseTab) {
	for i, step := range screen.Lesson.Steps {
		name := play.Phases[step.Phase.Value]
		at := slices.IndexFunc(tabs, func(tab phaseTab) bool { return tab.name == name })
		if at < 0 {
			at = len(tabs)
			tabs = append(tabs, phaseTab{name: name, step: i, done: true})
		}
		tab := &tabs[at]
		if !screen.Finished[step.ID.Value] {
			tab.done = false
		}
		if i == screen.Index {
			tab.current = true
			tab.step = i
		}
	}
	return tabs
}
