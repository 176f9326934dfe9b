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

// ensureSecrets makes a Cluster's certificates and its application's password, and names the Secrets that it made.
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
	for _, certificate := range [][2]string{{"-server", db.Name + "-rw"}, {"-replication", "streaming_replica"}} {
		if created, err = ensureCertificate(c, ownedBy(db, db.Name+certificate[0], nil), authority, certificate[1]); err != nil {
			return nil, err
		}
		note(certificate[0], created)
	}
	initdb := db.Spec.Bootstrap.InitDB
	for _, account := range [][3]string{{"-app", cmp.Or(initdb.Owner, "app"), cmp.Or(initdb.Database, "app")}, {"-superuser", "postgres", "*"}} {
		wanted := account[0] == "-app" || db.Spec.EnableSuperuserAccess
		if wanted && object.Get[corev1.Secret](c, db.Namespace, db.Name+account[0]) == nil {
			if err := c.Create(credentials(db, account[0], account[1], account[2], c.Chance().Suffix(64))); err != nil {
				return nil, err
			}
			note(account[0], true)
		}
	}
	if unwanted := object.Get[corev1.Secret](c, db.Namespace, db.Name+"-superuser"); !db.Spec.EnableSuperuserAccess && unwanted != nil && metav1.IsControlledBy(unwanted, db) {
		return made, c.Delete(unwanted)
	}
	return made, nil
}

func ensureAuthority(c *loop.Context, meta metav1.ObjectMeta) (authority pki.Pair, created bool, err error) {
	if secret := object.Get[corev1.Secret](c, meta.Namespace, meta.Name); secret != nil {
		return pki.Pair{Certificate: secret.Data["ca.crt"], Key: secret.Data["ca.key"]}, false, nil
	}
	authority, err = pki.Issue(c.Chance(), pki.Request{Name: meta.Name, NotBefore: c.Now(), Lifetime: certificateLifetime})
	if err != nil {
		return authority, false, err
	}
	return authority, true, c.Create(&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"ca.crt": authority.Certificate, "ca.key": authority.Key}})
}

func ensureCertificate(c *loop.Context, meta metav1.ObjectMeta, authority pki.Pair, subject string) (created bool, err error) {
	if object.Get[corev1.Secret](c, meta.Namespace, meta.Name) != nil {
		return false, nil
	}
	pair, err := pki.Issue(c.Chance(), pki.Request{
		Name: subject, DNSNames: []string{subject}, NotBefore: c.Now(), Lifetime: certificateLifetime, Issuer: &authority,
	})
	if err != nil {
		return false, err
	}
	return true, c.Create(&corev1.Secret{
		ObjectMeta: meta, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: pair.Certificate, corev1.TLSPrivateKeyKey: pair.Key},
	})
}

// credentials says how to reach the database, in each form that a client may want.
func credentials(db *cluster, suffix, user, database, password string) *corev1.Secret {
	host := db.Name + "-rw"
	data := map[string]string{
		"username": user, "user": user, "password": password, "dbname": database, "host": host, "port": strconv.Itoa(postgresPort),
		"pgpass": fmt.Sprintf("%s:%d:%s:%s:%s\n", host, postgresPort, database, user, password),
	}
	for prefix, domain := range map[string]string{"": db.Namespace, "fqdn-": db.Namespace + ".svc.cluster.local"} {
		location := fmt.Sprintf("%s.%s:%d/%s", host, domain, postgresPort, database)
		data[prefix+"uri"] = fmt.Sprintf("postgresql://%s:%s@%s", user, password, location)
		data[prefix+"jdbc-uri"] = fmt.Sprintf("jdbc:postgresql://%s?password=%s&user=%s", location, password, user)
	}
	return &corev1.Secret{ObjectMeta: ownedBy(db, db.Name+suffix, nil), Type: corev1.SecretTypeBasicAuth, StringData: data}
}
