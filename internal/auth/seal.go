package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
)

// EncryptedToken is an encrypted refresh token or ID token. No other form of a refresh token leaves this package.
type EncryptedToken string

var errOtherKey = errors.New("the refresh token was stored under another oidc.sealingKey, client secret, client ID or issuer")

// sealer's key depends on the issuer and the client, so a token is never sent to a provider that did not make it.
func (p *Provider) sealer() (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(p.options.SealingKey), nil, "slipway refresh token "+p.options.Issuer+" "+p.options.ClientID, 32)
	if err != nil {
		return nil, fmt.Errorf("deriving the key for refresh tokens: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal returns "" if there is no token, or no key to protect it with.
func (p *Provider) seal(userID, token string) (EncryptedToken, error) {
	if token == "" || p.options.SealingKey == "" {
		return "", nil
	}
	sealer, err := p.sealer()
	if err != nil {
		return "", err
	}
	return EncryptedToken(base64.StdEncoding.EncodeToString(sealer.Seal(nil, nil, []byte(token), []byte(userID)))), nil
}

func (p *Provider) unseal(userID string, sealed EncryptedToken) (string, error) {
	sealer, err := p.sealer()
	if err != nil {
		return "", err
	}
	encrypted, err := base64.StdEncoding.DecodeString(string(sealed))
	if err != nil {
		return "", fmt.Errorf("decoding a stored refresh token: %w", err)
	}
	token, err := sealer.Open(nil, nil, encrypted, []byte(userID))
	if err != nil {
		return "", errOtherKey
	}
	return string(token), nil
}
