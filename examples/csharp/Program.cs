// Counts visits and reads a report with StackExchange.Redis. ../README.md says how to run it.
using StackExchange.Redis;
using StackExchange.Redis.KeyspaceIsolation;
using Visits;

if (args is not (["add", _, _, ..] or ["report", _, _]))
{
    Console.Error.WriteLine("Usage: Visits add SERIES VISITOR... | report SERIES PERIOD");
    return 1;
}

// An application makes one connection, and shares it. The client recognises a cluster by itself.
await using var connection = await ConnectionMultiplexer.ConnectAsync(new ConfigurationOptions
{
    EndPoints = { Setting("ADDRESS") ?? "127.0.0.1:6379" },
    User = Setting("USER"),
    Password = Setting("PASSWORD"),
    ServiceName = Setting("MODE") == "sentinel" ? "uv" : null,
});
var series = new Series(connection.GetDatabase().WithKeyPrefix(Setting("PREFIX") ?? ""), args[1]);
await (args[0] == "add" ? series.AddVisitsAsync(args[2..]) : PrintReportAsync(series, args[2]));
return 0;

static async Task PrintReportAsync(Series series, string period)
{
    Report report = await series.ReadReportAsync(period);
    try
    {
        long? visitors = await series.CountVisitorsAsync(period);
        Console.WriteLine($"Visitors: {Show(visitors)}, views: {Show(report.Views)}");
    }
    catch (DaysExpiredException)
    {
        string expired = string.Join(' ', report.ExpiredDays);
        Console.WriteLine($"Visitors: at least {report.Visitors ?? 0}, expired days: {expired}");
    }
    foreach (Day day in await series.ReadTrendAsync(period))
    {
        Console.WriteLine($"{day.Date} {Show(day.Visitors),8} {Show(day.Views),8}  {day.Status}");
    }
}

static string Show(long? count) => count?.ToString() ?? "-";

static string? Setting(string name) => Environment.GetEnvironmentVariable("FOOTFALL_" + name);
