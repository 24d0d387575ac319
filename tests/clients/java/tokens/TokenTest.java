import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** The token may read the datasource "ours", and not "payroll". */
public class TokenTest {
  static final String URL =
      "jdbc:avatica:remote:url=http://" + System.getProperty("henge.address") + "/druid/v2/sql/avatica/";
  static final String TOKEN = System.getenv("HENGE_TOKEN");

  static List<String> column(ResultSet rows, String name) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(name));
    }
    return values;
  }

  static void assertSeesOnlyOurs(Connection connection) throws SQLException {
    try (connection; Statement statement = connection.createStatement()) {
      assertEquals(List.of("home"), column(statement.executeQuery("SELECT page FROM ours"), "page"));
      assertEquals(List.of("ours"),
          column(connection.getMetaData().getTables(null, "druid", "%", null), "TABLE_NAME"));
      SQLException refusal =
          assertThrows(SQLException.class, () -> statement.executeQuery("SELECT * FROM payroll"));
      assertTrue(refusal.getMessage(), refusal.getMessage().contains("no read right"));
    }
  }

  @Test
  public void asThePassword() throws SQLException {
    assertSeesOnlyOurs(DriverManager.getConnection(URL, "anyone", TOKEN));
  }

  @Test
  public void byBasicAuthentication() throws SQLException {
    assertSeesOnlyOurs(DriverManager.getConnection(
        URL + ";authentication=BASIC;avatica_user=anyone;avatica_password=" + TOKEN));
  }

  @Test
  public void withoutOneNothingOpens() {
    Exception wrong =
        assertThrows(Exception.class, () -> DriverManager.getConnection(URL, "anyone", "guess"));
    assertTrue(wrong.getMessage(), wrong.getMessage().contains("not known"));
    Exception none = assertThrows(Exception.class, () -> DriverManager.getConnection(URL));
    assertTrue(none.getMessage(), none.getMessage().contains("401"));
  }
}
