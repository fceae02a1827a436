package scalar_test

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/gosql/gosql/columnar/scalar"
)

func ExampleDecimal() {
	price, err := scalar.ParseDecimal("-12.50")
	fmt.Println(price, err, price.Scale(), price.Float64(), price.Cmp(scalar.NewDecimal(-125, 1)))
	// Output: -12.50 <nil> 2 -12.5 0
}

func ExampleDate() {
	day := scalar.DateOf(time.Date(2024, time.February, 29, 23, 0, 0, 0, time.UTC))
	fmt.Println(day, day.In(time.UTC).Weekday())
	// Output: 2024-02-29 Thursday
}

func ExampleDate_MarshalText() {
	var days []scalar.Date
	err := json.Unmarshal([]byte(`["2024-02-29", "1969-12-31"]`), &days)
	fmt.Println(days, err)
	text, err := json.Marshal(days)
	fmt.Println(string(text), err)
	fmt.Println(days[0].UnmarshalText([]byte("2024-02")))
	// Output:
	// [2024-02-29 1969-12-31] <nil>
	// ["2024-02-29","1969-12-31"] <nil>
	// [CAST_INVALID_INPUT] "2024-02" is not a date such as 2024-01-31
}
