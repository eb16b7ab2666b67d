package server_test

import (
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

func httpStatus(t *testing.T, running *servertest.Running, path, token string) int {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+running.Address+path, nil))
	if request.Close = true; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

// methods asks the server, by reflection, for every RPC that it has.
func methods(t *testing.T, c *client.Client) (names []string) {
	t.Helper()
	stream := must(grpc_reflection_v1.NewServerReflectionClient(c.Conn()).ServerReflectionInfo(t.Context()))
	if err := stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}); err != nil {
		t.Fatal(err)
	}
	for _, service := range must(stream.Recv()).GetListServicesResponse().Service {
		all := must(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.Name))).(protoreflect.ServiceDescriptor).Methods()
		for i := range all.Len() {
			names = append(names, "/"+service.Name+"/"+string(all.Get(i).Name()))
		}
	}
	return names
}

func TestEveryRPCButHealthNeedsTheToken(t *testing.T) {
	const token, wrong = "right-secret", "right-secret-not"
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	t.Cleanup(func() { _ = log.Close() })
	running := servertest.Start(t, func(c *server.Config) {
		c.Token, c.Pprof = token, true
		c.Logger = slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	all := methods(t, running.Client)
	if !strings.Contains(strings.Join(all, " "), pb.TrackerService_Track_FullMethodName) {
		t.Fatalf("reflection lists %v", all)
	}
	for _, given := range []string{"", wrong} {
		conn := servertest.Dial(t, running.Address, client.Options{Token: given}).Conn()
		for _, method := range all {
			if !strings.HasPrefix(method, "/grpc.health.") {
				stream := must(conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method))
				wantError(t, stream.RecvMsg(new(emptypb.Empty)), pb.Reason_REASON_UNAUTHENTICATED, "")
			}
		}
		check := &grpc_health_v1.HealthCheckRequest{Service: pb.TrackerService_ServiceDesc.ServiceName}
		if got := must(grpc_health_v1.NewHealthClient(conn).Check(t.Context(), check)).Status; got != grpc_health_v1.HealthCheckResponse_SERVING {
			t.Errorf("health is %v", got)
		}
		for path, want := range map[string]int{"/healthz": http.StatusOK, "/metrics": http.StatusUnauthorized, "/debug/pprof/heap": http.StatusUnauthorized} {
			if got, allowed := httpStatus(t, running, path, given), httpStatus(t, running, path, token); got != want || allowed != http.StatusOK {
				t.Errorf("%s gives %d with token %q, and %d with the right one", path, got, given, allowed)
			}
		}
	}
	if logged := string(must(os.ReadFile(log.Name()))); strings.Contains(logged, token) || !strings.Contains(logged, "REASON_UNAUTHENTICATED") {
		t.Errorf("the log is:\n%s", logged)
	}
}

func TestProfilesAreOptIn(t *testing.T) {
	if got := httpStatus(t, servertest.Start(t), "/debug/pprof/heap", ""); got != http.StatusNotFound {
		t.Errorf("got %d", got)
	}
}

// publicListener is a loopback socket that claims another address.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 7447} }

func TestServeRefusesToBeExposedUnprotected(t *testing.T) {
	for _, change := range []func(*server.Config){
		func(*server.Config) {},
		func(c *server.Config) { c.Token = "secret" },
		func(c *server.Config) { c.Plaintext = true },
	} {
		err := servertest.Start(t, change).Server.Serve(publicListener{servertest.Listen(t)})
		if err == nil || !strings.Contains(err.Error(), "needs a token and TLS") {
			t.Errorf("got %v", err)
		}
	}
}
