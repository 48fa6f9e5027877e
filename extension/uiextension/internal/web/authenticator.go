package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"
	"sync"
)

const tokenParameter = "token"

// getCookieKey returns a secret that lives as long as the process, so a browser stores nothing that outlasts it or
// from which the token could be guessed.
var getCookieKey = sync.OnceValue(rand.Text)

// authenticator accepts the token as a bearer token or in the query, and the cookie that it sets for the latter.
type authenticator struct{ token, cookieValue string }

func newAuthenticator(token string) authenticator {
	return authenticator{token, computeDigest(getCookieKey() + token)}
}

func computeDigest(text string) string {
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:])
}

// isEqualSecret takes the same time wherever the two differ, and whatever their lengths.
func isEqualSecret(a, b string) bool {
	return subtle.ConstantTimeCompare([]byte(computeDigest(a)), []byte(computeDigest(b))) == 1
}

func (a authenticator) authenticate(w http.ResponseWriter, r *http.Request) bool {
	// Browsers share cookies between the ports of a host, so each collector needs a name of its own.
	cookieName := "otelcol_mcp_ui_" + computeDigest(r.Host)[:8]
	if isEqualSecret(strings.TrimSpace(r.URL.Query().Get(tokenParameter)), a.token) {
		//nolint:gosec // Secure would lose the cookie on http://localhost in some browsers
		http.SetCookie(w, &http.Cookie{Name: cookieName, Value: a.cookieValue, Path: "/", HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode})
		return true
	}
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && isEqualSecret(strings.TrimSpace(credentials), a.token) {
		return true
	}
	cookie, err := r.Cookie(cookieName)
	return err == nil && isEqualSecret(cookie.Value, a.cookieValue)
}
