package observe

import "testing"

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	for text, linked := range map[string]bool{
		"https://console.example/path": true, "http://[::1]:6443": true,
		"javascript:alert(1)": false, "//console.example": false, "ftp://console.example": false, "https://user:word@console.example": false, "https://": false,
	} {
		if got := webAddress(text); (got != "") != linked {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
