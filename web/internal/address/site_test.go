package address

import (
	"net"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"
)

func TestOnlyATrustedProxySaysWhereARequestCameFrom(t *testing.T) {
	site := Site{Public: &url.URL{Path: "/lab"}, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	for _, c := range []struct{ peer, forwardedFor, want string }{
		{"10.0.0.1:5", "192.0.2.7", "192.0.2.7:0 https /join"},
		{"10.0.0.1:5", "198.51.100.1, 192.0.2.7:443, 10.0.0.2", "192.0.2.7:0 https /join"},
		{"10.0.0.1:5", "nonsense", "10.0.0.1:0 https /join"},
		{"192.0.2.9:5", "192.0.2.7", "192.0.2.9:5 http /join"},
	} {
		r := httptest.NewRequest("GET", "/lab/join", nil)
		r.RemoteAddr = c.peer
		r.Header.Set("X-Forwarded-For", c.forwardedFor)
		r.Header.Set("X-Forwarded-Proto", "https")
		sent, err := site.AsSent(r)
		if err != nil {
			t.Fatal(err)
		}
		if got := sent.RemoteAddr + " " + sent.URL.Scheme + " " + sent.URL.Path; got != c.want {
			t.Errorf("from %s for %s: got %s, want %s", c.peer, c.forwardedFor, got, c.want)
		}
	}
}

func TestOnLoopbackOnlyOwnNamesAreAnswered(t *testing.T) {
	site := Site{Listen: &net.TCPAddr{IP: net.IPv6loopback}, Public: &url.URL{Host: "lab.example"}}
	for host, want := range map[string]bool{
		"localhost:8080": true, "[::1]": true, "a.localhost": true, "LAB.example:443": true,
		"other.example": false, "notlocalhost": false,
	} {
		r := httptest.NewRequest("GET", "/", nil)
		r.Host = host
		if _, err := site.AsSent(r); (err == nil) != want {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestTheSubPathGoesOnlyBeforeTheSitesOwnAddresses(t *testing.T) {
	const page = `<a href="/join"><a href="//other.example/"> href=&#34;/text`
	const want = `<a href="/lab/join"><a href="//other.example/"> href=&#34;/text`
	if got := SubPath("/lab").InPage([]byte(page)); string(got) != want {
		t.Errorf("got %s", got)
	}
}
