package config

// Database says where state is kept: in a SQLite file, or in the PostgreSQL database that a secret URL names.
type Database struct {
	// Path is the SQLite file, which must be on a local disk and serves one replica. The default is `slipway.db`.
	Path string `json:"path,omitempty"`
	// URL is the URL of a PostgreSQL database, which serves any number of replicas. Set it in place of `path`.
	URL SecretSource `json:"url,omitzero"`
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
