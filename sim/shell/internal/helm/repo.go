package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	"helm.sh/helm/v4/pkg/repo/v1"
)

func repoCommand(h *helm) *cobra.Command {
	with := func(cmd *cobra.Command, run func(file *repo.File, args []string) error) *cobra.Command {
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			file, err := h.repositories.Added()
			if err != nil {
				return err
			}
			return run(file, args)
		}
		return cmd
	}
	add := &cobra.Command{Use: "add NAME URL", Short: "add a chart repository", Args: require.ExactArgs(2)}
	force := add.Flags().Bool("force-update", false, "replace one of the same name")
	list := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "list your chart repositories",
		Args:    require.NoArgs,
	}
	var format output.Format
	addOutputFlag(list.Flags(), &format)
	noHeadings := list.Flags().Bool("no-headers", false, "print no headings")
	update := &cobra.Command{
		Use: "update [NAME...]", Aliases: []string{"up"}, Short: "read the repositories' indexes again",
	}
	remove := &cobra.Command{
		Use: "remove NAME...", Aliases: []string{"rm"}, Short: "remove chart repositories",
		Args: require.MinimumNArgs(1),
	}
	return group("repo", "add, list, update and remove chart repositories",
		with(add, func(file *repo.File, args []string) error {
			return addRepository(h, file, args[0], args[1], *force)
		}),
		with(list, func(file *repo.File, _ []string) error {
			return listRepositories(h, file, format, *noHeadings)
		}),
		with(update, func(file *repo.File, names []string) error { return updateRepositories(h, file, names) }),
		with(remove, func(file *repo.File, names []string) error { return removeRepositories(h, file, names) }),
	)
}

func addRepository(h *helm, file *repo.File, name, url string, force bool) error {
	switch known := file.Get(name); {
	case strings.Contains(name, "/"):
		return fmt.Errorf("repository name (%s) contains '/', please specify a different name without '/'", name)
	case known == nil || force:
	case known.URL != url:
		return fmt.Errorf("repository name (%s) already exists, please specify a different name", name)
	default:
		h.printLine("%q already exists with the same configuration, skipping", name)
		return nil
	}
	if _, err := h.repositories.Index(url); err != nil {
		return err
	}
	file.Update(&repo.Entry{Name: name, URL: url})
	if err := h.repositories.SaveAdded(file); err != nil {
		return err
	}
	h.printLine("%q has been added to your repositories", name)
	return nil
}

func listRepositories(h *helm, file *repo.File, format output.Format, noHeadings bool) error {
	if len(file.Repositories) == 0 && format == output.Table {
		h.Fail(0, "no repositories to show")
		return nil
	}
	rows := listing{headings: []string{"NAME", "URL"}, noHeadings: noHeadings}
	for _, entry := range file.Repositories {
		rows.add(entry.Name, entry.URL)
	}
	return h.printListing(format, rows)
}

func updateRepositories(h *helm, file *repo.File, names []string) error {
	if len(file.Repositories) == 0 {
		return errors.New("no repositories found. You must add one before updating")
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !file.Has(name) }); i >= 0 {
		return fmt.Errorf("no repositories found matching '%s'.  Nothing will be updated", names[i])
	}
	h.printLine("Hang tight while we grab the latest from your chart repositories...")
	for _, entry := range file.Repositories {
		if len(names) > 0 && !slices.Contains(names, entry.Name) {
			continue
		}
		if _, err := h.repositories.Index(entry.URL); err != nil {
			return err
		}
		h.printLine("...Successfully got an update from the %q chart repository", entry.Name)
	}
	h.printLine("Update Complete. ⎈Happy Helming!⎈")
	return nil
}

func removeRepositories(h *helm, file *repo.File, names []string) error {
	if len(file.Repositories) == 0 {
		return errors.New("no repositories configured")
	}
	for _, name := range names {
		if !file.Remove(name) {
			return fmt.Errorf("no repo named %q found", name)
		}
		if err := h.repositories.SaveAdded(file); err != nil {
			return err
		}
		h.printLine("%q has been removed from your repositories", name)
	}
	return nil
}
