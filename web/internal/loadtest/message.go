package main

import (
	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/terminals"
)

// message is what a page sends to the server.
type message struct {
	play.Intent
	Terminals *terminals.Intent `json:"terminals,omitempty"`
}

func typeLine(terminal int, line string) message {
	return message{Terminals: &terminals.Intent{Do: "enter", Terminal: terminal, Text: line}}
}

func openTerminal() message {
	return message{Terminals: &terminals.Intent{Do: "open", Terminal: 1}}
}

func setSpeed(name string) message {
	return message{Intent: play.Intent{Do: controls.Speed, Item: name}}
}
