package helm

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	helmrelease "helm.sh/helm/v4/pkg/release"
	release "helm.sh/helm/v4/pkg/release/v1"
)

func asReleases(found []helmrelease.Releaser, err error) (releases []*release.Release, _ error) {
	for _, r := range found {
		releases = append(releases, r.(*release.Release))
	}
	return releases, err
}

func chartOf(r *release.Release) string { return r.Chart.Name() + "-" + r.Chart.Metadata.Version }

// history returns a release's revisions, oldest first.
func history(h *helm, name string) ([]*release.Release, error) {
	revisions, err := asReleases(action.NewHistory(h.config).Run(name))
	slices.SortFunc(revisions, func(a, b *release.Release) int { return a.Version - b.Version })
	return revisions, err
}

func historyCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history RELEASE",
		Aliases: []string{"hist"},
		Short:   "list a release's revisions",
		Args:    require.ExactArgs(1),
	}
	var format output.Format
	addOutputFlag(cmd.Flags(), &format)
	latest := cmd.Flags().Uint16("max", 256, "how many of the latest revisions to list")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		revisions, err := history(h, args[0])
		if err != nil {
			return err
		}
		rows := listing{headings: []string{"REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION", "DESCRIPTION"}}
		for _, r := range revisions[max(0, len(revisions)-int(*latest)):] {
			updated := shortTime{r.Info.LastDeployed}
			rows.add(r.Version, updated, r.Info.Status, chartOf(r), r.Chart.AppVersion(), r.Info.Description)
		}
		return h.printListing(format, rows)
	}
	return cmd
}

func listCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "list releases", Args: require.NoArgs}
	flags := cmd.Flags()
	list := action.NewList(h.config)
	var format output.Format
	addOutputFlag(flags, &format)
	flags.BoolVarP(&list.AllNamespaces, "all-namespaces", "A", false, "list those of every namespace")
	flags.BoolVarP(&list.Short, "short", "q", false, "print the names alone")
	flags.BoolVar(&list.NoHeaders, "no-headers", false, "print no headings")
	flags.BoolVarP(&list.ByDate, "date", "d", false, "sort by date")
	flags.BoolVarP(&list.SortReverse, "reverse", "r", false, "reverse the order")
	flags.StringVarP(&list.Filter, "filter", "f", "", "a regular expression for the names")
	flags.StringVarP(&list.Selector, "selector", "l", "", "a selector for the releases' labels")
	flags.IntVarP(&list.Limit, "max", "m", 256, "how many releases to list")
	flags.IntVar(&list.Offset, "offset", 0, "how many releases to skip")
	for state, wanted := range map[string]*bool{
		"deployed": &list.Deployed, "failed": &list.Failed, "pending": &list.Pending, "superseded": &list.Superseded,
		"uninstalled": &list.Uninstalled, "uninstalling": &list.Uninstalling,
	} {
		flags.BoolVar(wanted, state, false, "list those that are "+state)
	}
	cmd.RunE = func(*cobra.Command, []string) error {
		if list.AllNamespaces {
			if err := h.useNamespace(""); err != nil {
				return err
			}
		}
		list.SetStateMask()
		releases, err := asReleases(list.Run())
		if err != nil {
			return err
		}
		rows := listing{
			headings:   []string{"NAME", "NAMESPACE", "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION"},
			noHeadings: list.NoHeaders,
		}
		names := []string{}
		for _, r := range releases {
			revision := strconv.Itoa(r.Version)
			updated := r.Info.LastDeployed.String()
			rows.add(r.Name, r.Namespace, revision, updated, r.Info.Status, chartOf(r), r.Chart.AppVersion())
			names = append(names, r.Name)
		}
		if !list.Short {
			return h.printListing(format, rows)
		}
		return h.encode(format, names, func() error {
			for _, name := range names {
				h.printLine("%s", name)
			}
			return nil
		})
	}
	return cmd
}

func statusCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "status RELEASE", Short: "show a release and its objects", Args: require.ExactArgs(1)}
	status := action.NewStatus(h.config)
	var format output.Format
	addOutputFlag(cmd.Flags(), &format)
	cmd.Flags().IntVar(&status.Version, "revision", 0, "the revision to show")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		status.ShowResourcesTable = format == output.Table
		found, err := status.Run(args[0])
		if err != nil {
			return err
		}
		r := found.(*release.Release)
		r.Chart = nil
		return h.printRelease(format, r, view{})
	}
	return cmd
}

func getCommand(h *helm) *cobra.Command {
	part := func(name, short string, show func(*release.Release) error) *cobra.Command {
		cmd := &cobra.Command{Use: name + " RELEASE", Short: short, Args: require.ExactArgs(1)}
		get := action.NewGet(h.config)
		cmd.Flags().IntVar(&get.Version, "revision", 0, "the revision to show")
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			found, err := get.Run(args[0])
			if err != nil {
				return err
			}
			return show(found.(*release.Release))
		}
		return cmd
	}
	text := func(name, short string, of func(*release.Release) string) *cobra.Command {
		return part(name, short, func(r *release.Release) error {
			_, err := h.Stdout.Write([]byte(of(r)))
			return err
		})
	}
	var format output.Format
	var computed bool
	values := part("values", "show the values that a release was given", func(r *release.Release) error {
		return h.printValues(format, r, computed)
	})
	addOutputFlag(values.Flags(), &format)
	values.Flags().BoolVarP(&computed, "all", "a", false, "include the chart's defaults")
	return group("get", "show a part of a release", values,
		part("all", "show all of a release", func(r *release.Release) error {
			return h.printRelease(output.Table, r, view{chart: true, values: true})
		}),
		text("manifest", "show what a release installed", func(r *release.Release) string { return r.Manifest + "\n" }),
		text("hooks", "show a release's hooks", hooksOf),
		text("notes", "show a release's notes", func(r *release.Release) string {
			if r.Info.Notes == "" {
				return ""
			}
			return "NOTES:\n" + r.Info.Notes + "\n"
		}),
	)
}
