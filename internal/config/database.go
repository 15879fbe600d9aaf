package config

// Database says where state is kept: in a SQLite file, or in the PostgreSQL database that a secret URL names.
type Database struct {
	Path string       `json:"path,omitempty"`
	URL  SecretSource `json:"url,omitzero"`
}

func (d *Database) setDefaults() {
	if *d == (Database{}) {
		d.Path = "slipway.db"
	}
}

func (d *Database) check(found *problems) {
	if d.Path != "" && d.URL != (SecretSource{}) {
		found.add("database", "takes either path (SQLite) or url (PostgreSQL), not both")
	}
	found.secret("database.url", d.URL)
}
