# An image for executors, and for drivers in cluster mode. It holds the very file that you run, because
# a driver refuses executors of another build.
#
#   CGO_ENABLED=0 go build -o gosql ./cmd/gosql
#   docker build -f deploy/Dockerfile --build-arg PROGRAM=gosql -t IMAGE .

# The base has the certificates of public authorities, which S3 needs, and a user that is not root.
FROM gcr.io/distroless/static-debian12:nonroot
ARG PROGRAM=gosql
COPY ${PROGRAM} /program
ENTRYPOINT ["/program"]
