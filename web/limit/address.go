package limit

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ipv6Network is the prefix length that counts as one IPv6 client, since a subscriber gets at least a /64.
const ipv6Network = 64

// Address returns the IP address, or IPv6 network, that an HTTP request comes from. It reads X-Forwarded-For from its end,
// and only while a trusted proxy wrote it, since a client can put anything before that.
func Address(r *http.Request, trustedProxies []netip.Prefix) string {
	client := parseHop(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before := parseHop(strings.TrimSpace(hop))
		if !before.IsValid() || !slices.ContainsFunc(trustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(client) }) {
			break
		}
		client = before
	}
	if client.Is6() {
		return netip.PrefixFrom(client, ipv6Network).Masked().String()
	}
	return client.String()
}

// parseHop takes an address with a port too, as some load balancers write it.
func parseHop(hop string) netip.Addr {
	address, _ := netip.ParseAddr(hop)
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
