from course_lib import datasets


def test_flights_are_joined_cleaned_and_in_order_of_time():
    flights = datasets.flights()
    assert len(flights) == 327_346
    assert round(flights["is_late"].mean(), 3) == 0.087
    assert flights["wind_speed"].max() < 50
    assert 0 < flights["temp"].isna().mean() < 0.01
    assert (
        flights["month"] * 10_000 + flights["day"] * 100 + flights["hour"]
    ).is_monotonic_increasing
    first = flights.iloc[0]
    assert (first["origin"], first["dest"], first["weekday"], first["temp"]) == (
        "EWR",
        "IAH",
        1,
        39.02,
    )
