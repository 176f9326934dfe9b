package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
	"oplab/sim/shell"
)

func shCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sh [--files DIR] [-c LINE | SCRIPT [ARG...]]",
		Short: "Run the lab's terminal on a new cluster",
		Long: "Runs a line, a script, or the standard input in the lab's shell, on a new cluster, " +
			"and exits with its status.\n" +
			"At a terminal, with none of those, it gives a prompt. Nothing that it runs can touch your own files.",
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	dir := cmd.Flags().String("files", "", "a folder to copy into the shell's home")
	text := cmd.Flags().StringP("command", "c", "", "the line to run")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := copyOf(*dir)
		if err != nil {
			return fmt.Errorf("--files %s: %w", *dir, err)
		}
		workers := shell.NewWorkers(shell.WorkerOptions{})
		defer workers.Close()
		cluster := sim.New(sim.Options{})
		world := shell.InstantWith(cluster, reportingSlowWaits(cmd.ErrOrStderr()))
		tab := workers.Environment(world, files, shell.Share{}).Open()

		line := console.Line{
			Text:    *text,
			Script:  true,
			Stdin:   cmd.InOrStdin(),
			Stdout:  cmd.OutOrStdout(),
			Stderr:  cmd.ErrOrStderr(),
			Columns: columnsOf(cmd.OutOrStdout()),
		}
		switch {
		case cmd.Flags().Changed("command") && len(args) > 0:
			return errors.New("give either -c LINE or a script, and put quotes around the line")
		case cmd.Flags().Changed("command"):
		case len(args) > 0:
			line.Text, err = readScriptFile(args[0])
			line.Args = args[1:]
		case line.Columns > 0 && columnsOf(line.Stdin) > 0:
			return prompt(cmd.Context(), tab, cluster)
		default:
			line.Text, err = readScript(line.Stdin)
		}
		if err != nil {
			return err
		}
		run := untilSignalled(func(cmd *cobra.Command, _ []string) error {
			return exitWith(tab.Run(cmd.Context(), line))
		})
		return run(cmd, args)
	}
	return cmd
}

func exitWith(status int, err error) error {
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func copyOf(dir string) (*memfs.FS, error) {
	var files fs.FS
	if dir != "" {
		files = os.DirFS(dir)
	}
	return memfs.Copy(files)
}

func readScriptFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return readScript(file)
}

// readScript reads at most one byte more than the limit, which is enough for the shell to refuse the script.
func readScript(r io.Reader) (string, error) {
	limited := io.LimitReader(r, console.MaxScript+1)
	data, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	return string(data), err
}

// columnsOf returns the width of a stream that is a terminal, and otherwise zero.
func columnsOf(stream any) int {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	const defaultColumns = 80
	columns, _, _ := term.GetSize(int(file.Fd()))
	return cmp.Or(columns, defaultColumns)
}
