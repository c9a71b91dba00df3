package executor

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// Settings say where the admins are, and who this executor is.
type Settings struct {
	Admins     []string // gRPC addresses, tried in turn
	App, Token string
	Name       string   // the same across restarts
	Labels     []string // what jobs may require of it, such as "zone=a"
	Capacity   int32    // how many runs it takes at once
	// GracePeriod is how long runs may go on after the stop has begun.
	GracePeriod time.Duration
	// Paths of PEM files. CA or ClientCert turns TLS on.
	CA, ClientCert, ClientKey string
}

// SettingsFromEnvironment reads the TICKWHEEL_ variables, and fills in the defaults.
func SettingsFromEnvironment() Settings {
	get := func(name string) string { return strings.TrimSpace(os.Getenv("TICKWHEEL_" + name)) }
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	host, _ := os.Hostname()
	return Settings{
		Admins:      strings.Fields(strings.ReplaceAll(cmp.Or(get("ADMIN"), "localhost:7070"), ",", " ")),
		App:         get("APP"),
		Token:       get("TOKEN"),
		Name:        cmp.Or(get("NAME"), host),
		Labels:      slices.DeleteFunc(strings.Split(get("LABELS"), ","), blank),
		Capacity:    100,
		GracePeriod: 20 * time.Second,
		CA:          get("CA"),
		ClientCert:  get("CLIENT_CERT"),
		ClientKey:   get("CLIENT_KEY"),
	}
}

// transport reads the files at each connect, so that renewed ones need no restart.
func (s Settings) transport() (credentials.TransportCredentials, error) {
	if s.CA == "" && s.ClientCert == "" {
		return insecure.NewCredentials(), nil
	}
	config := &tls.Config{}
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", s.CA)
		}
	}
	if s.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(s.ClientCert, s.ClientKey)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return credentials.NewTLS(config), nil
}
