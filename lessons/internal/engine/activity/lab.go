package activity

// lab gives the learner a terminal, an editor and some files. It has no intents, because the terminal and the editor
// change the cluster and the files directly. Only the step's goals say when the learner has finished.
type lab struct {
	none
	Env
}

func (l *lab) Status() Status {
	return Status{Complete: true, Terminal: true, Files: l.Step.Lab.Home}
}
