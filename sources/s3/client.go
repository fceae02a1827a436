package s3

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A profile is all that tells one client from another.
type profile struct {
	endpoint, region, pathStyle string
	provider                    string
	key, secret, token          string
	// shared names the files' profile, for a key that comes from them.
	shared [2]string
}

type client struct {
	minio.Core
	profile profile
	// conditional is set once the service has been seen to honour If-None-Match.
	conditional atomic.Bool
}

// clients keeps connections and the regions of buckets from one statement to the next.
var clients sync.Map

func profileOf(settings fs.Settings) profile {
	p := profile{
		endpoint:  cmp.Or(settings["fs.s3a.endpoint"], os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com"),
		region:    cmp.Or(settings["fs.s3a.endpoint.region"], os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		pathStyle: strings.ToLower(settings["fs.s3a.path.style.access"]),
		provider:  settings["fs.s3a.aws.credentials.provider"],
		key:       settings["fs.s3a.access.key"],
		secret:    settings["fs.s3a.secret.key"],
		token:     settings["fs.s3a.session.token"],
		shared:    [2]string{os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), os.Getenv("AWS_PROFILE")},
	}
	if p.key == "" && p.secret == "" {
		p.key = os.Getenv("AWS_ACCESS_KEY_ID")
		p.secret = os.Getenv("AWS_SECRET_ACCESS_KEY")
		p.token = os.Getenv("AWS_SESSION_TOKEN")
	}
	return p
}

func clientFor(settings fs.Settings) (*client, error) {
	return profileOf(settings).client()
}

// Arrive makes a profile stand in for its client, so that executors use the driver's endpoint and key.
func (p profile) Arrive(context.Context) (any, error) {
	return p.client()
}

func (p profile) client() (*client, error) {
	if known, ok := clients.Load(p); ok {
		return known.(*client), nil
	}
	made, err := p.connect()
	if err != nil {
		return nil, err
	}
	known, _ := clients.LoadOrStore(p, made)
	return known.(*client), nil
}

func (p profile) connect() (*client, error) {
	const maxTries = 5
	if !strings.Contains(p.endpoint, "://") {
		p.endpoint = "https://" + p.endpoint
	}
	endpoint, err := url.Parse(p.endpoint)
	if err != nil || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "the S3 endpoint must be a host, or an http or https URL with no user and no path")
	}
	lookups := map[string]minio.BucketLookupType{"": minio.BucketLookupAuto, "true": minio.BucketLookupPath, "false": minio.BucketLookupDNS}
	lookup, ok := lookups[p.pathStyle]
	if !ok {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "fs.s3a.path.style.access must be true or false")
	}
	keys, err := p.credentials()
	if err != nil {
		return nil, err
	}
	options := &minio.Options{Creds: keys, Secure: endpoint.Scheme == "https", Region: p.region, BucketLookup: lookup, MaxRetries: maxTries}
	made, err := minio.New(endpoint.Host, options)
	return &client{Core: minio.Core{Client: made}, profile: p}, err
}

// credentials asks the machine's metadata service only if the provider says so. It takes Hadoop's class names too.
func (p profile) credentials() (*credentials.Credentials, error) {
	switch p.provider[strings.LastIndexByte(p.provider, '.')+1:] {
	case "", "default", "SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider":
	case "anonymous", "AnonymousAWSCredentialsProvider":
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
	case "instance", "IAMInstanceCredentialsProvider":
		return credentials.NewIAM(""), nil
	default:
		return nil, sqlerr.New("INVALID_CONF_VALUE", "fs.s3a.aws.credentials.provider must be default, anonymous or instance")
	}
	switch {
	case (p.key == "") != (p.secret == ""):
		return nil, sqlerr.New("INVALID_CONF_VALUE", "the key for S3 needs both its id and its secret")
	case p.key != "":
		return credentials.NewStaticV4(p.key, p.secret, p.token), nil
	case p.shared != [2]string{}:
		return credentials.NewFileAWSCredentials(p.shared[0], p.shared[1]), nil
	}
	// A chain is anonymous if the default file has no key.
	return credentials.NewChainCredentials([]credentials.Provider{&credentials.FileAWSCredentials{}}), nil
}
