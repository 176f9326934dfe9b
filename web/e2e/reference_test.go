package e2e

import (
	"bytes"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func TestTheGlossaryAndTheCheatSheet(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newApp(t))
	s.do(chromedp.Navigate(s.site))
	s.click(`a[href="/glossary"]`)
	s.waitForText(".glossary", "First met in The tour")
	s.auditScreen("glossary", "glossary")
	s.click(`a[href="/cheat-sheet"]`)
	s.waitForText(".commands", "kubectl get crds")
	s.auditScreen("cheat-sheet", "cheat sheet")
	for paper, inches := range map[string][2]float64{"A4": {8.27, 11.69}, "Letter": {8.5, 11}} {
		size := page.PrintToPDFParams{PaperWidth: inches[0], PaperHeight: inches[1]}
		printed, err := chromedp.Call(s.ctx, page.PrintToPDF, size)
		must(t, err)
		if pages := bytes.Count(printed.Data, []byte("/Type /Page\n")); pages != 1 {
			t.Errorf("it takes %d pages of %s", pages, paper)
		}
	}
}
