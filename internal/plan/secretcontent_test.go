package plan

import "testing"

func TestAPasswordInAnAddressIsASecretUnlessItIsAPlaceholder(t *testing.T) {
	for password, want := range map[string]bool{
		"hunter2": true, "$unter2": true, "*unter2": true, "hun'ter2": true, "$PASSWORD": false, "${password}": false, "<password>": false, "***": false,
	} {
		if got := secretContent.MatchString("http://me:" + password + "@proxy.example.com"); got != want {
			t.Errorf("%s: got %t", password, got)
		}
	}
}
