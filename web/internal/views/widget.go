package views

import (
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"oplab/internal/lesson/play"
)

// Widget describes the iframe in which another site shows a lesson.
type Widget struct {
	// Guest is the reader's id.
	Guest string
	// Query is the query string that each of the widget's requests must carry.
	Query string
	// OneStep is true if the widget shows a single step, and false if it shows the whole lesson.
	OneStep bool
	// Settings are the parameters that the surrounding page has put in the iframe's URL.
	Settings url.Values
}

// widgetURL returns the URL that loads the widget again, with the same settings and at the reader's step.
func widgetURL(p Page) string {
	address := url.URL{Path: "/embed/" + p.Lesson.ID}
	switch {
	case p.Lesson.ID == play.SandboxID:
		address.Path = "/embed"
	case p.Widget.OneStep:
		address.Path += "/" + p.Step.ID.Value
	}
	query := widgetPlace(p)
	maps.Copy(query, p.Widget.Settings)
	address.RawQuery = query.Encode()
	return address.String()
}

// widgetPlace returns the query that opens a whole lesson at the reader's step, with the steps that they have finished.
func widgetPlace(p Page) url.Values {
	place := url.Values{}
	if p.Widget.OneStep || p.isPlayground() || p.Index == 0 {
		return place
	}
	place.Set("at", p.Step.ID.Value)
	for _, step := range p.Lesson.Steps {
		if p.Finished[step.ID.Value] {
			place.Add("done", step.ID.Value)
		}
	}
	return place
}

// widgetIsComplete reports whether the reader has finished every step that the widget shows.
func widgetIsComplete(p Page) bool {
	unfinished := func(step *play.Step) bool { return !p.Finished[step.ID.Value] }
	return p.Done && !p.isPlayground() && (p.Widget.OneStep || !slices.ContainsFunc(p.Lesson.Steps, unfinished))
}

// embedCode returns the HTML that embeds a step in another site.
func embedCode(origin string, lesson *play.Lesson, step *play.Step) string {
	const format = `<script src="%s/embed.js" defer></script>` + "\n" +
		`<oplab-lesson lesson="%s" step="%s">%s</oplab-lesson>`
	return fmt.Sprintf(format, origin, lesson.ID, step.ID.Value, templ.EscapeString(step.Title))
}
