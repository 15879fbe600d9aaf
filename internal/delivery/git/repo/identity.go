package repo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// Committer is Slipway's name and address where no Identity gives others.
var Committer = object.Signature{Name: "Slipway", Email: "slipway@slipway.invalid"}

// Identity is who makes commits. The zero value is Committer, and signs nothing.
type Identity struct {
	Name, Email string
	// SigningKey reads a private SSH key or an armored private GPG key. It is called for each commit, so that the key can be rotated.
	SigningKey func() (string, error)
}

// Signature returns the name and address for a commit's header.
func (id Identity) Signature() object.Signature {
	return object.Signature{Name: cmp.Or(id.Name, Committer.Name), Email: cmp.Or(id.Email, Committer.Email)}
}

func (id Identity) made(commit *object.Commit) bool {
	return commit.Committer.Email == id.Signature().Email
}

// check signs an empty commit, since only that shows a key that has expired or may not sign.
func (id Identity) check() error { return id.sign(&object.Commit{}) }

func (id Identity) sign(commit *object.Commit) error {
	if id.SigningKey == nil {
		return nil
	}
	key, err := id.SigningKey()
	if err != nil {
		return fmt.Errorf("reading the signing key: %w", err)
	}
	var encoded plumbing.MemoryObject
	if err := commit.EncodeWithoutSignature(&encoded); err != nil {
		return fmt.Errorf("encoding the commit: %w", err)
	}
	content, err := encoded.Reader()
	if err != nil {
		return fmt.Errorf("encoding the commit: %w", err)
	}
	sign := signWithSSH
	if strings.Contains(key, "-----BEGIN PGP ") {
		sign = signWithGPG
	}
	commit.PGPSignature, err = sign(key, content)
	if err != nil {
		return fmt.Errorf("using the signing key, which must be a private SSH or GPG key with no passphrase: %w", err)
	}
	return nil
}

func signWithSSH(key string, content io.Reader) (string, error) {
	signer, err := ssh.ParsePrivateKey([]byte(key))
	if err != nil {
		return "", err
	}
	// Git verifies only signatures in the namespace "git".
	signature, err := sshsig.Sign(content, signer, sshsig.HashSHA512, "git")
	if err != nil {
		return "", err
	}
	return string(sshsig.Armor(signature)), nil
}

func signWithGPG(key string, content io.Reader) (string, error) {
	keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(key))
	if err != nil {
		return "", err
	}
	if len(keys) != 1 {
		return "", errors.New("it must hold exactly one key")
	}
	var signature bytes.Buffer
	if err := openpgp.ArmoredDetachSign(&signature, keys[0], content, nil); err != nil {
		return "", err
	}
	return signature.String() + "\n", nil
}
