package scalar_test

import (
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
