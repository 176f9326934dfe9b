package web

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// origin returns the site's address as the visitor knows it, with any sub-path.
func (s *Server) origin(v *visit) string {
	return cmp.Or(s.public.String(), v.r.URL.Scheme+"://"+v.r.Host)
}

// reach returns the addresses at which other machines can open the site, the likeliest first. It is empty if none can.
func (s *Server) reach(v *visit) (origins []string) {
	addr := s.options.Addr
	switch {
	case s.public.Host != "" || !isOwnMachine(v.r.Host):
		return []string{s.origin(v)}
	case addr == nil || addr.IP.IsLoopback():
		return nil
	case !addr.IP.IsUnspecified():
		return []string{v.r.URL.Scheme + "://" + addr.String()}
	}
	for _, ip := range networkAddresses() {
		origins = append(origins, v.r.URL.Scheme+"://"+netip.AddrPortFrom(ip, addr.AddrPort().Port()).String())
	}
	return origins
}

func isOwnMachine(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	ip, _ := netip.ParseAddr(host) // A name is neither of these.
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}

func networkAddresses() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces() // With none, the page says that no address was found.
	for _, each := range interfaces {
		addresses, _ := each.Addrs()
		for _, address := range addresses {
			prefix, err := netip.ParsePrefix(address.String())
			if err == nil && each.Flags&net.FlagRunning != 0 && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return unlikelihood(a) - unlikelihood(b) })
	return ips
}

// unlikelihood puts a home or office network before the ranges that container bridges and VPNs favour.
func unlikelihood(ip netip.Addr) int {
	return map[byte]int{192: -2, 10: -1, 172: 1, 100: 2}[ip.As4()[0]]
}
