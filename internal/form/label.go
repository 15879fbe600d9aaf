package form

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var acronyms = strings.Fields("aks ami api arn aws az cidr cni cpu csi dns eks gcp gke gpu " +
	"http https iam id ip nat ntp oidc os ssh tls ttl url vm vpc")

// humanize makes a label of a key: sshKeyName becomes "SSH key name". A key that is not a plain name stays as it is.
func humanize(key string) string {
	odd := func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_'
	}
	if strings.ContainsFunc(key, odd) || strings.Trim(key, "_") == "" {
		return key
	}
	var spaced []byte
	for i := range len(key) {
		// A capital starts a word after a small letter, and before two: HTTPProxy, but podCIDRs.
		if i > 0 && isUpper(key[i]) && (!isUpper(key[i-1]) || i+2 < len(key) && !isUpper(key[i+1]) && !isUpper(key[i+2])) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, key[i])
	}
	words := strings.Fields(strings.ReplaceAll(string(spaced), "_", " "))
	for i, word := range words {
		switch lower := strings.ToLower(word); {
		case slices.Contains(acronyms, lower):
			words[i] = strings.ToUpper(word)
		case word[1:] == lower[1:]:
			words[i] = lower
		}
	}
	return capitalize(strings.Join(words, " "))
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// includes reports whether a label already says what its parent's does, as "Worker groups" does "Workers".
func includes(label, parent string) bool {
	return strings.Contains(strings.ToLower(label), strings.TrimSuffix(strings.ToLower(parent), "s"))
}
