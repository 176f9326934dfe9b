package web

import (
	"html"
	"net/http"
	"net/url"
	"testing"
)

func TestGuessesAreLimitedButMembersAndTheQRCodeGetIn(t *testing.T) {
	s := newLabServer(t)
	s.options.Addr = tcpAddr("192.0.2.7:9000") // The projector only prints this address.
	c := newVisitor(t, listen(t, s)).teach("lesson=sampler")
	ada, eve := c.admits("Ada"), newVisitor(t, c.site)
	ada.post("/class/leave", "")
	link := html.UnescapeString(find(t, c.get(c.console+"/projector").body, `data-address="[^"]+(/join[^"]+)"`))
	scanner := newVisitor(t, c.site)
	invitation := find(t, scanner.get(link).body, `name="invitation" value="(\w+)"`)
	invited := func(invitation string) string {
		return url.Values{"code": {c.code}, "nickname": {"Ben"}, "invitation": {invitation}}.Encode()
	}

	// The count fades with time, so each check comes straight after a refusal.
	useUpTries := func() (tries int) {
		for ; eve.join("AAA 111", "Eve").StatusCode == http.StatusForbidden; tries++ {
			if tries > 2*maxGuesses {
				t.Fatal("there is no limit")
			}
		}
		return tries
	}
	if tries := useUpTries(); tries < maxGuesses {
		t.Errorf("only %d tries were allowed", tries)
	}
	for path, form := range map[string]string{"/join": invited("guessed"), "/teach": "lesson=sampler"} {
		useUpTries()
		has(t, newVisitor(t, c.site).post(path, form).body, "Your address has made")
	}
	useUpTries()
	has(t, ada.join(c.code, "Ada").body, "You are in")
	has(t, scanner.post("/join", invited(invitation)).body, "<h1>You are in")

	c.order("do=lock&on=true")
	has(t, newVisitor(t, c.site).post("/join", invited(invitation)).body, "locked this class")
}

func TestOneBrowserCannotUseUpTheTriesOfItsAddress(t *testing.T) {
	c := samplerClass(t)
	eve := newVisitor(t, c.site)
	eve.get("/join")
	for range maxGuesses + 1 {
		eve.join("AAA 111", "Eve")
	}
	has(t, eve.join(c.code, "Eve").body, "This browser has made")
	c.admits("Ada")
}

func TestARefusedLearnerStaysInTheirClass(t *testing.T) {
	c := samplerClass(t)
	other := newVisitor(t, c.site).teach("lesson=sampler")
	ada := c.admits("Ada")
	other.admits("Ben")
	has(t, ada.join(other.code, "Ben").body, "is called Ben already", "You are in "+c.code)
	other.order("do=lock&on=true")
	has(t, ada.join(other.code, "Ada").body, "locked this class", "You are in "+c.code)
	has(t, ada.get("/class").body, "in "+c.code)
	has(t, c.get(c.console).body, "!Left the class")

	other.order("do=lock&on=false")
	has(t, ada.join(other.code, "Ada").body, "in "+other.code)
	has(t, c.get(c.console).body, "Left the class")
}

func TestAJoinFormThatIsSentTwiceMakesOneMember(t *testing.T) {
	c := samplerClass(t)
	cookies := newVisitor(t, c.site).get("/join").Cookies()
	if len(cookies) != 1 {
		t.Fatalf("the page set the cookies %v", cookies)
	}
	for range 2 { // A browser drops the answer to the first request when it sends the second.
		has(t, newVisitor(t, c.site).as(cookies[0].Value).join(c.code, "Ada").body, "<h1>You are in")
	}
	c.wantRows("Ada|0|0|0||0")
}

func TestAKiosksServerHoldsNoClasses(t *testing.T) {
	s := newLabServer(t)
	c := newVisitor(t, listen(t, s)).teach("lesson=sampler")
	ada := c.admits("Ada")
	s.options.Kiosk = &Kiosk{}
	site, err := url.Parse(c.site)
	must(t, err)
	for _, v := range []visitor{c.visitor, ada} {
		v.client.Jar.SetCookies(site, []*http.Cookie{{Name: ownDeviceCookie, Value: "yes"}})
		for _, got := range []reply{
			v.get("/teach"), v.post("/teach", "lesson=sampler"), v.get(c.console),
			v.get("/join"), v.join(c.code, "Ben"), v.get("/class"),
		} {
			if got.StatusCode != http.StatusForbidden {
				t.Errorf("%s %s: %s", got.Request.Method, got.Request.URL.Path, got.Status)
			}
			has(t, got.body, "holds no classes")
		}
	}
}
