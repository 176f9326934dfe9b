package web

import (
	"html"
	"net/http"
	"net/url"
	"testing"

	"oplab/web/internal/app"
	"oplab/web/internal/request"
	"oplab/web/internal/webtest"
)

func TestGuessesAreLimitedButMembersAndTheQRCodeGetIn(t *testing.T) {
	t.Parallel()
	s := serverWith(t, Options{Addr: tcpAddr("192.0.2.7:9000")}) // The projector only prints this address.
	c := webtest.Visit(t, s).CreateClass("lesson=sampler")
	ada := c.Admit("Ada")
	eve := webtest.NewVisitor(t, c.Site)
	ada.Post("/class/leave", "")
	link := html.UnescapeString(find(t, c.Get(c.Console+"/projector").Text, `data-address="[^"]+(/join[^"]+)"`))
	scanner := webtest.NewVisitor(t, c.Site)
	invitation := find(t, scanner.Get(link).Text, `name="invitation" value="(\w+)"`)
	invited := func(invitation string) string {
		return url.Values{"code": {c.Code}, "nickname": {"Ben"}, "invitation": {invitation}}.Encode()
	}

	// The count of tries goes down with time, so each check comes directly after a refusal.
	useUpTries := func() (tries int) {
		for ; eve.Join("AAA 111", "Eve").StatusCode == http.StatusForbidden; tries++ {
			if tries > 2*app.MaxGuesses {
				t.Fatal("there is no limit")
			}
		}
		return tries
	}
	if tries := useUpTries(); tries < app.MaxGuesses {
		t.Errorf("only %d tries were allowed", tries)
	}
	for path, form := range map[string]string{"/join": invited("guessed"), "/teach": "lesson=sampler"} {
		useUpTries()
		has(t, webtest.NewVisitor(t, c.Site).Post(path, form).Text, "Your address has made")
	}
	useUpTries()
	has(t, ada.Join(c.Code, "Ada").Text, "You are in")
	has(t, scanner.Post("/join", invited(invitation)).Text, "<h1>You are in")

	c.Act("do=lock&on=true")
	has(t, webtest.NewVisitor(t, c.Site).Post("/join", invited(invitation)).Text, "locked this class")
}

func TestOneBrowserCannotUseUpTheTriesOfItsAddress(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	eve := webtest.NewVisitor(t, c.Site)
	eve.Get("/join")
	for range app.MaxGuesses + 1 {
		eve.Join("AAA 111", "Eve")
	}
	has(t, eve.Join(c.Code, "Eve").Text, "This browser has made")
	c.Admit("Ada")
}

func TestARefusedLearnerStaysInTheirClass(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	other := webtest.NewVisitor(t, c.Site).CreateClass("lesson=sampler")
	ada := c.Admit("Ada")
	other.Admit("Ben")
	has(t, ada.Join(other.Code, "Ben").Text, "is called Ben already", "You are in "+c.Code)
	other.Act("do=lock&on=true")
	has(t, ada.Join(other.Code, "Ada").Text, "locked this class", "You are in "+c.Code)
	has(t, ada.Get("/class").Text, "in "+c.Code)
	has(t, c.Get(c.Console).Text, "!Left the class")

	other.Act("do=lock&on=false")
	has(t, ada.Join(other.Code, "Ada").Text, "in "+other.Code)
	has(t, c.Get(c.Console).Text, "Left the class")
}

func TestAJoinFormThatIsSentTwiceMakesOneMember(t *testing.T) {
	t.Parallel()
	c := samplerClass(t)
	cookies := webtest.NewVisitor(t, c.Site).Get("/join").Cookies()
	if len(cookies) != 1 {
		t.Fatalf("the page set the cookies %v", cookies)
	}
	for range 2 { // A browser drops the answer to the first request when it sends the second.
		has(t, webtest.NewVisitor(t, c.Site).WithToken(cookies[0].Value).Join(c.Code, "Ada").Text, "<h1>You are in")
	}
	c.WantRows("Ada|0|0|0||0")
}

func TestAKiosksServerHoldsNoClasses(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	c := webtest.Visit(t, first).CreateClass("lesson=sampler")
	ada := c.Admit("Ada")
	first.Close()

	c.Site = webtest.Listen(t, serverWith(t, Options{Data: data, Kiosk: &Kiosk{}}))
	ada.Site = c.Site
	site, err := url.Parse(c.Site)
	must(t, err)
	for _, v := range []webtest.Visitor{c.Visitor, ada} {
		v.Client.Jar.SetCookies(site, []*http.Cookie{{Name: request.OwnDeviceCookie, Value: "yes"}})
		for _, got := range []webtest.Response{
			v.Get("/teach"), v.Post("/teach", "lesson=sampler"), v.Get(c.Console),
			v.Get("/join"), v.Join(c.Code, "Ben"), v.Get("/class"),
		} {
			if got.StatusCode != http.StatusForbidden {
				t.Errorf("%s %s: %s", got.Request.Method, got.Request.URL.Path, got.Status)
			}
			has(t, got.Text, "holds no classes")
		}
	}
}
