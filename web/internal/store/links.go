package store

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"strconv"
	"time"

	"oplab/web/internal/progress"
	"oplab/web/internal/secrets"
)

// LinkLifetime is how long a private link works.
const LinkLifetime = 30 * 24 * time.Hour

// linkCode derives a link's code from the token of the browser that makes the link. That browser can therefore be shown
// its link again, although the database holds neither the code nor the token.
func linkCode(token string, expires int64) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("link " + strconv.FormatInt(expires, 10)))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26]
}

// MakeLink gives a learner a private link, which only the browser with the given token can read. An existing valid link
// is replaced only if it expires at the time replaces, so a repeated request changes nothing.
func (s *learnerStore) MakeLink(learner, token string, replaces time.Time) error {
	now := time.Now()
	expires := now.Add(LinkLifetime).UnixMilli()
	if expires == replaces.UnixMilli() {
		expires++ // The same time would give the same code.
	}
	return s.write(stmt(`INSERT INTO links VALUES ($1, $2, $3)
		ON CONFLICT (learner) DO UPDATE SET code = $2, expires = $3 WHERE links.expires = $4 OR links.expires <= $5`,
		learner, secrets.Digest(linkCode(token, expires)), expires, replaces.UnixMilli(), now.UnixMilli()))
}

// Link returns a learner's private link, as the browser with the given token may see it.
func (s *learnerStore) Link(learner, token string) (link progress.Link, err error) {
	var digest string
	var expires int64
	query := stmt(`SELECT code, expires FROM links WHERE learner = $1 AND expires > $2`,
		learner, time.Now().UnixMilli())
	err = s.read(query, func() {
		link.Expires = time.UnixMilli(expires)
		if code := linkCode(token, expires); secrets.Digest(code) == digest {
			link.Code = code
		}
	}, &digest, &expires)
	return link, err
}

// Linked returns the learner that a link's code belongs to, or "" if the link is unknown or has expired.
func (s *learnerStore) Linked(code string) (learner string, err error) {
	query := stmt(`SELECT learner FROM links WHERE code = $1 AND expires > $2`,
		secrets.Digest(code), time.Now().UnixMilli())
	err = s.read(query, nil, &learner)
	return learner, err
}
