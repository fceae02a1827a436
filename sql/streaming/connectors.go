package streaming

import _ "github.com/gosql/gosql/sql/streaming/internal/builtin" // the formats rate, socket, console and jdbc
