package cnpg

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

const certificateLifetime = 90 * 24 * time.Hour

// ensureSecrets creates a Cluster's certificates and passwords if they are missing. It returns what it created.
func ensureSecrets(c *loop.Context, db *cluster) (made []string, err error) {
	note := func(suffix string, created bool) {
		if created {
			made = append(made, "Secret "+db.Name+suffix)
		}
	}
	authority, created, err := ensureAuthority(c, ownedBy(db, db.Name+"-ca", nil))
	if err != nil {
		return nil, err
	}
	note("-ca", created)
	for _, cert := range []struct{ suffix, subject string }{
		{"-server", db.Name + "-rw"},
		{"-replication", "streaming_replica"},
	} {
		created, err = ensureCertificate(c, ownedBy(db, db.Name+cert.suffix, nil), authority, cert.subject)
		if err != nil {
			return nil, err
		}
		note(cert.suffix, created)
	}
	initdb := db.Spec.Bootstrap.InitDB
	for _, account := range []struct{ suffix, user, database string }{
		{"-app", cmp.Or(initdb.Owner, "app"), cmp.Or(initdb.Database, "app")},
		{"-superuser", "postgres", "*"},
	} {
		if account.suffix == "-superuser" && !db.Spec.EnableSuperuserAccess {
			continue
		}
		switch secret := object.Get[corev1.Secret](c, db.Namespace, db.Name+account.suffix); {
		case secret == nil:
			err = c.Create(credentials(db, account.suffix, account.user, account.database, c.Chance().Suffix(64)))
			note(account.suffix, true)
		case metav1.IsControlledBy(secret, db):
			// A user may change the password, so only the metadata is repaired.
			meta := ownedBy(db, secret.Name, nil)
			_, err = change(c, secret, func(next *corev1.Secret) { addMetadata(next, &meta) })
		}
		if err != nil {
			return nil, err
		}
	}
	unwanted := object.Get[corev1.Secret](c, db.Namespace, db.Name+"-superuser")
	if !db.Spec.EnableSuperuserAccess && unwanted != nil && metav1.IsControlledBy(unwanted, db) {
		return made, c.Delete(unwanted)
	}
	return made, nil
}

func ensureAuthority(c *loop.Context, meta metav1.ObjectMeta) (authority pki.Pair, created bool, err error) {
	if secret := object.Get[corev1.Secret](c, meta.Namespace, meta.Name); secret != nil {
		return pki.Pair{Certificate: secret.Data["ca.crt"], Key: secret.Data["ca.key"]}, false, nil
	}
	authority, err = pki.Issue(c.Chance(), pki.Request{
		Name:      meta.Name,
		NotBefore: c.Now(),
		Lifetime:  certificateLifetime,
	})
	if err != nil {
		return authority, false, err
	}
	return authority, true, c.Create(&corev1.Secret{
		ObjectMeta: meta,
		Data:       map[string][]byte{"ca.crt": authority.Certificate, "ca.key": authority.Key},
	})
}

func ensureCertificate(
	c *loop.Context, meta metav1.ObjectMeta, authority pki.Pair, subject string,
) (created bool, err error) {
	if object.Get[corev1.Secret](c, meta.Namespace, meta.Name) != nil {
		return false, nil
	}
	pair, err := pki.Issue(c.Chance(), pki.Request{
		Name:      subject,
		DNSNames:  []string{subject},
		NotBefore: c.Now(),
		Lifetime:  certificateLifetime,
		Issuer:    &authority,
	})
	if err != nil {
		return false, err
	}
	return true, c.Create(&corev1.Secret{
		ObjectMeta: meta, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: pair.Certificate, corev1.TLSPrivateKeyKey: pair.Key},
	})
}

// credentials returns a Secret that says how to connect to the database, in several formats.
func credentials(db *cluster, suffix, user, database, password string) *corev1.Secret {
	host := db.Name + "-rw"
	data := map[string]string{
		"username": user,
		"user":     user,
		"password": password,
		"dbname":   database,
		"host":     host,
		"port":     strconv.Itoa(postgresPort),
		"pgpass":   fmt.Sprintf("%s:%d:%s:%s:%s\n", host, postgresPort, database, user, password),
	}
	for prefix, domain := range map[string]string{"": db.Namespace, "fqdn-": db.Namespace + ".svc.cluster.local"} {
		location := fmt.Sprintf("%s.%s:%d/%s", host, domain, postgresPort, database)
		data[prefix+"uri"] = fmt.Sprintf("postgresql://%s:%s@%s", user, password, location)
		data[prefix+"jdbc-uri"] = fmt.Sprintf("jdbc:postgresql://%s?password=%s&user=%s", location, password, user)
	}
	return &corev1.Secret{
		ObjectMeta: ownedBy(db, db.Name+suffix, nil),
		Type:       corev1.SecretTypeBasicAuth,
		StringData: data,
	}
}
