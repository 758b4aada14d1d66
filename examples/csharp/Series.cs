using StackExchange.Redis;

namespace Visits;

/// <summary>The totals of the days that are kept. A number that is not known is null.</summary>
public sealed record Report(long? Visitors, long? Views, string[] ExpiredDays);

public sealed record Day(string Date, long? Visitors, long? Views, string Status);

/// <summary>Some of a period's days are no longer kept, so a count would be too low.</summary>
public sealed class DaysExpiredException(RedisServerException error)
    : Exception(error.Message, error);

/// <summary>The visitors and views of one thing, such as a page.</summary>
/// <remarks>
/// The name must reach ExecuteAsync as a RedisKey. A string would get no key prefix, and would be
/// sent to any node of a cluster. Counts are cast to long?, because a cast to long turns nil into 0.
/// </remarks>
public sealed class Series(IDatabaseAsync db, RedisKey name)
{
    public Task AddVisitsAsync(params string[] visitors) =>
        db.ExecuteAsync("UV.ADD", [name, "*", .. visitors]);

    /// <returns>Null if nothing was recorded in the period.</returns>
    /// <exception cref="DaysExpiredException"/>
    public async Task<long?> CountVisitorsAsync(string period)
    {
        try
        {
            return (long?)await db.ExecuteAsync("UV.COUNT", name, period);
        }
        catch (RedisServerException error)
            when (error.Message.StartsWith("EXPIRED", StringComparison.Ordinal))
        {
            throw new DaysExpiredException(error);
        }
    }

    public async Task<Report> ReadReportAsync(string period)
    {
        var fields = (await db.ExecuteAsync("UV.REPORT", name, period)).ToDictionary();
        return new Report(
            (long?)fields["visitors"], (long?)fields["views"], (string[])fields["expired-days"]!);
    }

    public async Task<Day[]> ReadTrendAsync(string period)
    {
        var rows = (RedisResult[])(await db.ExecuteAsync("UV.TREND", name, period, "DAY"))!;
        return Array.ConvertAll(
            rows, row => new Day((string)row[0]!, (long?)row[1], (long?)row[2], (string)row[3]!));
    }
}
