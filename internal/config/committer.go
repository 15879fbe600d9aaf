package config

import (
	"net/mail"
	"strings"
	"unicode"

	"slipway.dev/slipway/internal/cluster"
)

// Committer is who Slipway's commits are from.
type Committer struct {
	// Name is the committer's name. The default is `Slipway`.
	Name string `json:"name,omitempty"`
	// Email is the committer's address. The default is `slipway@slipway.invalid`.
	Email string `json:"email,omitempty"`
	// SigningKey is a private SSH or GPG key with no passphrase. Without one, commits are not signed.
	SigningKey SecretSource `json:"signingKey,omitzero"`
}

func (m *problems) committer(key cluster.Path, committer Committer) {
	if strings.ContainsAny(committer.Name, "<>") || strings.ContainsFunc(committer.Name, unicode.IsControl) {
		m.add(key.Key("name"), "must be one line, without < or >")
	}
	if committer.Email != "" && !isCommitAddress(committer.Email) {
		m.add(key.Key("email"), "must be an address, such as slipway@example.com")
	}
	m.secret(key.Key("signingKey"), committer.SigningKey)
}

// isCommitAddress also takes a GitHub App's address, which has "[bot]" in it although mail does not allow that.
func isCommitAddress(text string) bool {
	text = strings.Replace(text, "[bot]@", "@", 1)
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text
}
