package address

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// AsSent returns a copy of a request as the visitor sent it, before any trusted proxy. Its URL has a scheme, and its
// path starts at the site's root. The error means that the request is for a name that this server must not answer to.
func (s *Site) AsSent(r *http.Request) (*http.Request, error) {
	// A page elsewhere can point its own name at loopback, and would then count as one of our pages.
	if s.Listen != nil && s.Listen.IP.IsLoopback() && !IsOwnMachine(r.Host) && !s.isPublicName(r.Host) {
		const format = "This server is on loopback, and does not answer to %.100q. Behind a proxy, start it with --url."
		return nil, fmt.Errorf(format, r.Host)
	}
	r = r.Clone(r.Context())
	secure := r.TLS != nil
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil && s.trusts(peer.Addr()) {
		r.RemoteAddr = netip.AddrPortFrom(s.clientBehind(peer.Addr(), forwarded(r, "For")), 0).String()
		if hosts := forwarded(r, "Host"); len(hosts) > 0 {
			r.Host = hosts[0]
		}
		secure = secure || slices.Index(forwarded(r, "Proto"), "https") == 0
	}
	r.URL.Scheme = "http"
	if secure || s.Public.Scheme == "https" && s.isPublicName(r.Host) {
		r.URL.Scheme = "https"
	}
	s.SubPath().strip(r.URL)
	return r, nil
}

func (s *Site) isPublicName(hostPort string) bool {
	return s.Public.Host != "" && strings.EqualFold((&url.URL{Host: hostPort}).Hostname(), s.Public.Hostname())
}

func (s *Site) trusts(ip netip.Addr) bool {
	plain := ip.Unmap().WithZone("")
	return slices.ContainsFunc(s.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(plain) })
}

// clientBehind reads the hops from the nearest one, because a visitor can write anything before their own address.
func (s *Site) clientBehind(peer netip.Addr, hops []string) netip.Addr {
	for _, hop := range slices.Backward(hops) {
		ip, err := netip.ParseAddr(hop)
		if withPort, portErr := netip.ParseAddrPort(hop); portErr == nil { // Azure's gateway adds the port.
			ip, err = withPort.Addr(), nil
		}
		if err != nil || !s.trusts(peer) {
			break
		}
		peer = ip.Unmap()
	}
	return peer
}

// forwarded returns the values of X-Forwarded-NAME, starting with the one nearest to the visitor.
func forwarded(r *http.Request, name string) []string {
	values := strings.Join(r.Header.Values("X-Forwarded-"+name), " ")
	return strings.Fields(strings.ReplaceAll(values, ",", " "))
}
