package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"oplab/web/internal/replica"
)

// atTheDoor refuses a request for a foreign name, and rewrites any other as the visitor sent it, before any proxy.
// Afterwards the URL has a scheme, and its path starts at the site's root.
func (s *Server) atTheDoor(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if replica.Forwarded(r) {
			next.ServeHTTP(w, r)
			return
		}
		// A page elsewhere can point its own name at loopback, and would then count as one of ours.
		if addr := s.options.Addr; addr != nil && addr.IP.IsLoopback() && !isOwnMachine(r.Host) && !s.isPublicName(r.Host) {
			http.Error(w, fmt.Sprintf("This server is on loopback, and does not answer to %.100q. Behind a proxy, start it with --url.", r.Host), http.StatusMisdirectedRequest)
			return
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
		if r.URL.Scheme = "http"; secure || s.public.Scheme == "https" && s.isPublicName(r.Host) {
			r.URL.Scheme = "https"
		}
		s.subPath.strip(r.URL)
		next.ServeHTTP(w, r)
	})
}

func (s *Server) isPublicName(hostPort string) bool {
	return s.public.Host != "" && strings.EqualFold((&url.URL{Host: hostPort}).Hostname(), s.public.Hostname())
}

func (s *Server) trusts(ip netip.Addr) bool {
	return slices.ContainsFunc(s.options.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(ip.Unmap().WithZone("")) })
}

// clientBehind reads the hops from the nearest, since a visitor can write whatever comes before their own address.
func (s *Server) clientBehind(peer netip.Addr, hops []string) netip.Addr {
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

// forwarded returns the values of X-Forwarded-NAME, from the one nearest to the visitor.
func forwarded(r *http.Request, name string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(r.Header.Values("X-Forwarded-"+name), " "), ",", " "))
}
