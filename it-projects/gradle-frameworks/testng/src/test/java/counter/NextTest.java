package counter;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.fail;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class NextTest {
  @DataProvider
  public Object[][] numbers() {
    return new Object[][] {{1}, {2}};
  }

  @Test(dataProvider = "numbers")
  public void next(int number) {
    assertEquals(Counter.next(number), number + 1);
  }

  @Test(groups = "unwanted")
  public void grouped() {
    fail();
  }
}
