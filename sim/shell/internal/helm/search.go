package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/search"

	"oplab/sim/internal/operators/charts"
)

// query holds the flags of helm search repo and helm search hub.
type query struct {
	format   output.Format
	maxWidth uint
	regexp   bool
	devel    bool
	mustFind bool
	// version is a range of versions, and allVersions asks for every version in that range.
	version     string
	allVersions bool
}

func (q *query) command(use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	addOutputFlag(cmd.Flags(), &q.format)
	cmd.Flags().UintVar(&q.maxWidth, "max-col-width", 50, "how wide a column may be")
	cmd.Flags().BoolVar(&q.mustFind, "fail-on-no-result", false, "fail if no chart is found")
	return cmd
}

func searchCommand(h *helm) *cobra.Command {
	q := &query{}
	inRepos := q.command("repo [KEYWORD]", "search the repositories that you have added")
	inRepos.Flags().BoolVarP(&q.allVersions, "versions", "l", false, "list every version")
	inRepos.Flags().BoolVarP(&q.regexp, "regexp", "r", false, "take the keyword as a regular expression")
	inRepos.Flags().StringVar(&q.version, "version", "", "a range of versions, such as ^1.0")
	addDevelFlag(inRepos.Flags(), &q.devel)
	inRepos.RunE = func(_ *cobra.Command, args []string) error { return searchRepositories(h, q, args) }

	inHub := q.command("hub [KEYWORD]", "search every repository that the lab has")
	withURL := inHub.Flags().Bool("list-repo-url", false, "also print each chart's repository")
	inHub.RunE = func(_ *cobra.Command, args []string) error { return searchHub(h, q, args, *withURL) }
	return group("search", "search for charts", inRepos, inHub)
}

func addedRepositories(h *helm) (added []charts.Repository, err error) {
	file, err := h.repositories.Added()
	if err != nil {
		return nil, err
	}
	for _, entry := range file.Repositories {
		added = append(added, charts.Repository{Name: entry.Name, URL: entry.URL})
	}
	if len(added) == 0 {
		return nil, errors.New("no repositories configured")
	}
	return added, nil
}

func searchRepositories(h *helm, q *query, keywords []string) error {
	added, err := addedRepositories(h)
	if err != nil {
		return err
	}
	rows := listing{headings: []string{"NAME", "CHART VERSION", "APP VERSION", "DESCRIPTION"}, maxWidth: q.maxWidth}
	found, err := findCharts(h, q, added, keywords)
	for _, r := range found {
		rows.add(r.Name, r.Chart.Version, r.Chart.AppVersion, r.Chart.Description)
	}
	return printFound(h, q, rows, err)
}

func searchHub(h *helm, q *query, keywords []string, withURL bool) error {
	var all []charts.Repository
	data, err := h.Fetch(charts.Hub)
	if err = cmp.Or(err, json.Unmarshal(data, &all)); err != nil {
		return err
	}
	rows := listing{
		headings: []string{"URL", "CHART VERSION", "APP VERSION", "DESCRIPTION", "REPO URL"},
		maxWidth: q.maxWidth,
	}
	if q.format != output.Table {
		rows.headings[1], rows.headings[4] = "VERSION", "REPOSITORY"
	} else if !withURL {
		rows.headings = rows.headings[:4]
	}
	found, err := findCharts(h, q, all, keywords)
	if err == nil && len(found) == 0 {
		h.Warn("oplab: the lab cannot reach Artifact Hub. helm search hub, with no keyword, lists the lab's charts.")
	}
	for _, r := range found {
		from := all[slices.IndexFunc(all, func(repo charts.Repository) bool { return repo.Name == path.Dir(r.Name) })]
		var repository any = from.URL
		if q.format != output.Table {
			repository = record{[]string{"URL", "NAME"}, []any{from.URL, from.Name}}
		}
		version := strings.TrimPrefix(r.Chart.Version, "v")
		cells := []any{from.Page + "/" + r.Chart.Name, version, r.Chart.AppVersion, r.Chart.Description, repository}
		rows.add(cells[:len(rows.headings)]...)
	}
	return printFound(h, q, rows, err)
}

func printFound(h *helm, q *query, rows listing, err error) error {
	if err != nil {
		return err
	}
	if len(rows.rows) == 0 && q.mustFind {
		return errors.New("no results found")
	}
	if len(rows.rows) == 0 && q.format == output.Table {
		h.printLine("No results found")
		return nil
	}
	return h.printListing(q.format, rows)
}

// findCharts returns the best matches first, and each chart's versions from newest to oldest.
func findCharts(h *helm, q *query, repositories []charts.Repository, keywords []string) ([]*search.Result, error) {
	const worstScore = 25
	defaultRange := ">0.0.0"
	if q.devel {
		defaultRange = anyVersion
	}
	wanted, err := semver.NewConstraint(cmp.Or(q.version, defaultRange))
	if err != nil {
		return nil, fmt.Errorf("an invalid version/constraint format: %w", err)
	}
	all := search.NewIndex()
	for _, repository := range repositories {
		index, err := h.repositories.Index(repository.URL)
		if err != nil {
			return nil, err
		}
		all.AddRepo(repository.Name, index, true)
	}
	found, err := all.Search(strings.Join(keywords, " "), worstScore, q.regexp)
	search.SortScore(found)
	found = slices.DeleteFunc(found, func(r *search.Result) bool {
		version, err := semver.NewVersion(r.Chart.Version)
		return err != nil || !wanted.Check(version)
	})
	return slices.CompactFunc(found, func(a, b *search.Result) bool { return !q.allVersions && a.Name == b.Name }), err
}
