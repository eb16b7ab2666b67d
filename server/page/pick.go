package page

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"image"
	"image/jpeg"
	"net"
	"net/http"
	"time"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Pick serves a page on loopback where the user draws boxes on first, and
// returns them. It calls show with the page's address, whose random path keeps
// the picture from other sites and other users of the machine.
func Pick(ctx context.Context, first image.Image, show func(url string)) ([]geom.Region, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	picked := make(chan []geom.Region, 1)
	prefix := "/" + rand.Text()
	server := &http.Server{Handler: http.StripPrefix(prefix, pickHandler(first, picked)), ReadTimeout: 10 * time.Second}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	show("http://" + listener.Addr().String() + prefix + "/pick.html")
	select {
	case regions := <-picked:
		return regions, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func pickHandler(first image.Image, picked chan<- []geom.Region) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	mux.HandleFunc("GET /first.jpg", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/jpeg")
		if err := jpeg.Encode(w, first, &jpeg.Options{Quality: 90}); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("POST /regions", func(w http.ResponseWriter, r *http.Request) {
		var boxes [][4]float64
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16)).Decode(&boxes); err != nil || len(boxes) == 0 {
			http.Error(w, "send a JSON list of one or more [x, y, w, h]", http.StatusBadRequest)
			return
		}
		var regions []geom.Region
		for _, box := range boxes {
			regions = append(regions, geom.Box(box[0], box[1], box[2], box[3]))
		}
		// Answer first: the server closes as soon as the regions are taken.
		w.WriteHeader(http.StatusNoContent)
		_ = http.NewResponseController(w).Flush()
		select {
		case picked <- regions:
		default:
		}
	})
	return DirectOnly(confined(mux))
}
