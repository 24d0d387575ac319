import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import in.zapr.druid.druidry.aggregator.CountAggregator;
import in.zapr.druid.druidry.aggregator.DruidAggregator;
import in.zapr.druid.druidry.aggregator.LongSumAggregator;
import in.zapr.druid.druidry.client.DruidClient;
import in.zapr.druid.druidry.client.DruidConfiguration;
import in.zapr.druid.druidry.client.DruidJerseyClient;
import in.zapr.druid.druidry.dataSource.TableDataSource;
import in.zapr.druid.druidry.dimension.SimpleDimension;
import in.zapr.druid.druidry.filter.BoundFilter;
import in.zapr.druid.druidry.filter.InFilter;
import in.zapr.druid.druidry.filter.RegexFilter;
import in.zapr.druid.druidry.filter.havingSpec.GreaterThanHaving;
import in.zapr.druid.druidry.filter.searchQuerySpec.InsensitiveContainsSearchQuerySpec;
import in.zapr.druid.druidry.granularity.Granularity;
import in.zapr.druid.druidry.granularity.PeriodGranularity;
import in.zapr.druid.druidry.granularity.PredefinedGranularity;
import in.zapr.druid.druidry.granularity.SimpleGranularity;
import in.zapr.druid.druidry.limitSpec.DefaultLimitSpec;
import in.zapr.druid.druidry.limitSpec.orderByColumnSpec.OrderByColumnSpecMap;
import in.zapr.druid.druidry.postAggregator.ArithmeticFunction;
import in.zapr.druid.druidry.postAggregator.ArithmeticPostAggregator;
import in.zapr.druid.druidry.postAggregator.FieldAccessPostAggregator;
import in.zapr.druid.druidry.query.DruidQuery;
import in.zapr.druid.druidry.query.aggregation.DruidGroupByQuery;
import in.zapr.druid.druidry.query.aggregation.DruidTimeSeriesQuery;
import in.zapr.druid.druidry.query.aggregation.DruidTopNQuery;
import in.zapr.druid.druidry.query.config.Context;
import in.zapr.druid.druidry.query.config.Interval;
import in.zapr.druid.druidry.query.config.SortingOrder;
import in.zapr.druid.druidry.query.scan.DruidScanQuery;
import in.zapr.druid.druidry.query.scan.ResultFormat;
import in.zapr.druid.druidry.query.search.DruidSearchQuery;
import in.zapr.druid.druidry.topNMetric.SimpleMetric;
import java.net.URI;
import java.util.List;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.Test;

/** Native queries from druidry's builders, sent by its own client. */
public class DruidryTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final TableDataSource EDITS = new TableDataSource("edits");
  private static final Granularity ALL = new SimpleGranularity(PredefinedGranularity.ALL);
  private static final List<Interval> YEAR_2024 =
      List.of(new Interval(DateTime.parse("2024-01-01T00:00Z"), DateTime.parse("2025-01-01T00:00Z")));
  private static final List<DruidAggregator> TOTALS = List.of(
      new CountAggregator("rows"), LongSumAggregator.builder().name("added").fieldName("added").build());

  private static DruidClient client;

  @BeforeClass
  public static void connect() throws Exception {
    URI server = URI.create("http://" + System.getProperty("henge.address"));
    client = new DruidJerseyClient(DruidConfiguration.builder()
            .host(server.getHost())
            .port(server.getPort())
            .endpoint("druid/v2/")
            .build());
    client.connect();
  }

  @AfterClass
  public static void close() throws Exception {
    client.close();
  }

  /** Compares one field of each entry of the answer. */
  private static void assertAnswer(DruidQuery query, String field, String expected) throws Exception {
    List<JsonNode> found = JSON.readTree(client.query(query)).findValues(field);
    assertEquals(JSON.readTree(expected.replace('\'', '"')), JSON.createArrayNode().addAll(found));
  }

  @Test
  public void timeseries() throws Exception {
    DruidQuery query = DruidTimeSeriesQuery.builder()
                           .dataSource(EDITS)
                           .intervals(YEAR_2024)
                           .granularity(PeriodGranularity.builder()
                                   .period("P1M")
                                   .timeZone(DateTimeZone.forID("Asia/Kolkata"))
                                   .build())
                           .filter(new InFilter("country", List.of("GB", "IE")))
                           .aggregators(TOTALS)
                           .postAggregators(List.of(ArithmeticPostAggregator.builder()
                                   .name("mean")
                                   .function(ArithmeticFunction.DIVIDE)
                                   .fields(List.of(new FieldAccessPostAggregator("added"),
                                       new FieldAccessPostAggregator("rows")))
                                   .build()))
                           .context(Context.builder().skipEmptyBuckets(true).build())
                           .build();
    assertAnswer(query, "mean", "[272.0, 120.0, 13.0]");
    assertAnswer(query, "timestamp",
        "['2024-01-01T00:00:00.000+05:30', '2024-02-01T00:00:00.000+05:30', "
            + "'2024-03-01T00:00:00.000+05:30']");
  }

  @Test
  public void topN() throws Exception {
    DruidQuery query =
        DruidTopNQuery.builder()
            .dataSource(EDITS)
            .intervals(YEAR_2024)
            .granularity(ALL)
            .filter(
                BoundFilter.builder().dimension("added").upper("1000").ordering(SortingOrder.NUMERIC).build())
            .dimension(new SimpleDimension("page"))
            .aggregators(TOTALS)
            .topNMetric(new SimpleMetric("added"))
            .threshold(2)
            .build();
    assertAnswer(query, "result",
        "[[{'page': 'Newgrange', 'rows': 2, 'added': 820}, {'page': 'Avebury', 'rows': 4, 'added': 135}]]");
  }

  @Test
  public void groupBy() throws Exception {
    DruidQuery query = DruidGroupByQuery.builder()
                           .dataSource(EDITS)
                           .intervals(YEAR_2024)
                           .granularity(ALL)
                           .dimensions(List.of(new SimpleDimension("tags")))
                           .aggregators(TOTALS)
                           .having(new GreaterThanHaving("rows", 2))
                           .limitSpec(new DefaultLimitSpec(
                               2, List.of(new OrderByColumnSpecMap("added", true, SortingOrder.NUMERIC))))
                           .build();
    assertAnswer(query, "event",
        "[{'tags': 'stone', 'rows': 3, 'added': 151}, {'tags': 'history', 'rows': 3, 'added': 4044}]");
  }

  @Test
  public void scan() throws Exception {
    DruidQuery query = DruidScanQuery.builder()
                           .dataSource(EDITS)
                           .intervals(YEAR_2024)
                           .columns(List.of("editor", "added"))
                           .resultFormat(ResultFormat.COMPACTED_LIST)
                           .limit(2L)
                           .build();
    assertAnswer(query, "events", "[[['cy', 35], ['ann', 4000]]]");
  }

  @Test
  public void search() throws Exception {
    DruidQuery query = DruidSearchQuery.builder()
                           .dataSource(EDITS)
                           .intervals(YEAR_2024)
                           .granularity(ALL)
                           .searchDimensions(List.of(new SimpleDimension("page")))
                           .query(new InsensitiveContainsSearchQuerySpec("NAC"))
                           .sort(SortingOrder.LEXICOGRAPHIC)
                           .build();
    assertAnswer(query, "result", "[[{'dimension': 'page', 'value': 'Carnac', 'count': 2}]]");
  }

  @Test
  public void errorsHaveTheirMessage() throws Exception {
    DruidQuery query = DruidTimeSeriesQuery.builder()
                           .dataSource(EDITS)
                           .intervals(YEAR_2024)
                           .granularity(ALL)
                           .filter(new RegexFilter("page", "(open"))
                           .aggregators(TOTALS)
                           .build();
    // druidry throws only for status 500, and hands over the body of any other.
    String message = JSON.readTree(client.query(query)).get("errorMessage").asText();
    assertTrue(message, message.contains("(open"));
  }
}
