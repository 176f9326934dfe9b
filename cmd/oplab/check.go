package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"oplab/lessons"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Load lessons, and play each with right and wrong answers",
		Long: "Load lessons, and play each with right and wrong answers.\n" +
			"DIR is a folder of lessons, or one lesson's folder. The default is the built-in course.",
		Args: cobra.MaximumNArgs(1),
	}
	seeds := cmd.Flags().Uint64("seeds", 1, "how many times to play, each with other pod names and placements")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "print each line that runs, its output, and the goals")
	schema := cmd.Flags().Bool("schema", false, "print the JSON Schema of lesson.yaml, for editors, and check nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *schema {
			_, err := cmd.OutOrStdout().Write(lessons.Schema())
			return err
		}
		course, err := lessons.Builtin()
		if err == nil && len(args) > 0 {
			course, err = course.With(args[0])
		}
		options := lessons.CheckOptions{Progress: cmd.OutOrStdout()}
		if *verbose {
			options.Transcript = cmd.OutOrStdout()
		}
		for ; err == nil && options.Seed < max(*seeds, 1); options.Seed++ {
			err = course.Check(options)
			if err != nil && options.Seed > 0 {
				err = fmt.Errorf("%w\n(with seed %d)", err, options.Seed)
			}
		}
		if err != nil {
			cmd.PrintErrln(err) // The error has no prefix, so that an editor can jump to FILE:LINE.
			return exitStatus(1)
		}
		return nil
	}
	return cmd
}
