// Package page serves the web page: its files, its demo clip, and the one-off
// page on which a user draws boxes for the command line.
package page

import (
	"embed"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

//go:embed static
var embedded embed.FS

// static cannot fail to open: the compiler has checked the folder's name.
var static, _ = fs.Sub(embedded, "static")

// Handler serves the tracking page, which opens a WebSocket at "track" beside itself.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	mux.HandleFunc("GET /demo/clip.json", serveDemoClip)
	mux.HandleFunc("GET /demo/{index}", serveDemoFrame)
	return confined(mux)
}

// confined keeps a page from loading anything from elsewhere, and from being framed.
func confined(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; media-src 'self' blob:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		next.ServeHTTP(w, r)
	})
}

// DirectOnly refuses requests whose Host is neither an IP address nor
// localhost. Any other name may be another site's, pointed at this machine to
// pass the browser's same-origin rule (DNS rebinding).
func DirectOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		if _, err := netip.ParseAddr(name); err != nil && !strings.EqualFold(name, "localhost") {
			http.Error(w, "a server without a token answers only to localhost or an IP address; use one of those, or give it a token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
