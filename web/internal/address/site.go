// Package address works out where a request really came from and where the site really is, when there may be a proxy
// in between and the site may be under a sub-path.
package address

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Site is where a server is.
type Site struct {
	// Listen is the server's own address, or nil if that is not known.
	Listen *net.TCPAddr
	// Public is how others reach the site. It is the empty URL if that is not known.
	Public *url.URL
	// TrustedProxies are the peers whose X-Forwarded-For, -Host and -Proto headers count.
	TrustedProxies []netip.Prefix
}

// SubPath returns the path of the site's root.
func (s *Site) SubPath() SubPath { return SubPath(s.Public.Path) }

// Origin returns the site's address as a visitor knows it, with any sub-path.
func (s *Site) Origin(r *http.Request) string {
	return cmp.Or(s.Public.String(), r.URL.Scheme+"://"+r.Host)
}

// Reachable returns the addresses at which other machines can open the site, the likeliest first.
// It returns none if no other machine can.
func (s *Site) Reachable(r *http.Request) (origins []string) {
	switch {
	case s.Public.Host != "" || !IsOwnMachine(r.Host):
		return []string{s.Origin(r)}
	case s.Listen == nil || s.Listen.IP.IsLoopback():
		return nil
	case !s.Listen.IP.IsUnspecified():
		return []string{r.URL.Scheme + "://" + s.Listen.String()}
	}
	for _, ip := range networkAddresses() {
		origins = append(origins, r.URL.Scheme+"://"+netip.AddrPortFrom(ip, s.Listen.AddrPort().Port()).String())
	}
	return origins
}

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// IsDirect reports whether a connection to the site's address would come to this process, with no proxy in between.
func (s *Site) IsDirect(r *http.Request) bool {
	hasHeader := func(name string) bool { return r.Header.Get(name) != "" }
	if slices.ContainsFunc(proxyHeaders, hasHeader) || !r.ProtoAtLeast(1, 1) {
		return false
	}
	if s.Public.Host == "" {
		return true
	}
	return s.Public.Path == "" && s.Listen != nil && HTTPPort(s.Public) == strconv.Itoa(s.Listen.Port)
}

// HTTPPort returns the port of an http:// address.
func HTTPPort(address *url.URL) string { return cmp.Or(address.Port(), "80") }

// IsOwnMachine reports whether a host, which may have a port, names the machine on which it is used.
func IsOwnMachine(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	ip, _ := netip.ParseAddr(host) // A name gives the zero address, which is neither loopback nor unspecified.
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}

// networkAddresses returns the machine's IPv4 addresses, the likeliest to be on the visitors' network first.
func networkAddresses() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces() // With none, the page says that no address was found.
	for _, each := range interfaces {
		if each.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := each.Addrs()
		for _, address := range addresses {
			prefix, err := netip.ParsePrefix(address.String())
			if err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return rank(a) - rank(b) })
	return ips
}

// rank puts the ranges of home and office networks before those that container bridges and VPNs use.
func rank(ip netip.Addr) int {
	return map[byte]int{192: -2, 10: -1, 172: 1, 100: 2}[ip.As4()[0]]
}
