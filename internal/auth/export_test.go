package auth

func (p *Provider) Seal(userID, token string) (EncryptedToken, error) { return p.seal(userID, token) }
