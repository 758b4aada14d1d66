// Counts visits and reads a report with StackExchange.Redis. ../README.md says how to run it.
using StackExchange.Redis;
using StackExchange.Redis.KeyspaceIsolation;
using Visits;

if (args is not (["add", _, _, ..] or ["report", _, _]))
{
    Console.Error.WriteLine("Usage: Visits add SERIES VISITOR... | report SERIES PERIOD");
    return 1;
}

// An application makes one connection, and shares it.
await using ConnectionMultiplexer connection = await ConnectAsync();
var series = new Series(connection.GetDatabase().WithKeyPrefix(Setting("PREFIX") ?? ""), args[1]);
await (args[0] == "add" ? series.AddVisitsAsync(args[2..]) : PrintReportAsync(series, args[2]));
return 0;

static async Task<ConnectionMultiplexer> ConnectAsync()
{
    string address = Setting("ADDRESS") ?? "127.0.0.1:6379";
    var options = new ConfigurationOptions
    {
        EndPoints = { address },
        User = Setting("USER"),
        Password = Setting("PASSWORD"),
    };
    // The client recognises a cluster by itself.
    if (Setting("MODE") != "sentinel") return await ConnectionMultiplexer.ConnectAsync(options);

    // With ServiceName alone, the client would give the Sentinels the server's login.
    var sentinel = await ConnectionMultiplexer.SentinelConnectAsync(new ConfigurationOptions
    {
        EndPoints = { address },
        Password = Setting("SENTINEL_PASSWORD"),
    });
    options.ServiceName = "uv";
    return sentinel.GetSentinelMasterConnection(options);
}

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
