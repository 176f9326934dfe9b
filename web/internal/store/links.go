package store

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"strconv"
	"time"
)

// LinkLifetime is how long a private link works.
const LinkLifetime = 30 * 24 * time.Hour

// Link is a learner's private link. The zero value means that they have none that works.
type Link struct {
	// Code is empty unless the browser that asks is the one that made the link.
	Code    string
	Expires time.Time
}

// linkCode works a code out from the token of the browser that makes it. That browser can therefore be shown
// its link again, although the database holds neither the code nor the token.
func linkCode(token string, expires int64) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("link " + strconv.FormatInt(expires, 10)))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26]
}

// MakeLink gives a learner a private link, which the browser with a token can read. If they have one that works,
// it is replaced only if it expires at the time given, so a request that is repeated changes nothing.
func (s *Store) MakeLink(learner, token string, replaces time.Time) error {
	now := time.Now()
	expires := now.Add(LinkLifetime).UnixMilli()
	if expires == replaces.UnixMilli() {
		expires++ // The same time would give the same code.
	}
	return s.write(do(`INSERT INTO links VALUES ($1, $2, $3)
		ON CONFLICT (learner) DO UPDATE SET code = $2, expires = $3 WHERE links.expires = $4 OR links.expires <= $5`,
		learner, Digest(linkCode(token, expires)), expires, replaces.UnixMilli(), now.UnixMilli()))
}

// Link returns a learner's private link, as the browser with a token may see it.
func (s *Store) Link(learner, token string) (link Link, err error) {
	var digest string
	var expires int64
	query := do(`SELECT code, expires FROM links WHERE learner = $1 AND expires > $2`, learner, time.Now().UnixMilli())
	err = s.read(query, func() {
		link.Expires = time.UnixMilli(expires)
		if code := linkCode(token, expires); Digest(code) == digest {
			link.Code = code
		}
	}, &digest, &expires)
	return link, err
}

// Linked returns whose a link is, or "" if it does not work.
func (s *Store) Linked(code string) (learner string, err error) {
	query := do(`SELECT learner FROM links WHERE code = $1 AND expires > $2`, Digest(code), time.Now().UnixMilli())
	err = s.read(query, nil, &learner)
	return learner, err
}
