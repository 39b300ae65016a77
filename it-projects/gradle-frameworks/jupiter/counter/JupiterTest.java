package counter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("A counter")
class JupiterTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void next(int number) {
    assertEquals(number + 1, Counter.next(number));
  }

  @Test
  @Tag("unwanted")
  void tagged() {
    fail();
  }

  @Nested
  class Backwards {
    @Test
    @DisplayName("previous is \"less\" & <smaller>")
    void previous() {
      assertEquals(0, Counter.previous(1));
    }

    @Test
    void nextUndoesIt() {
      assertEquals(0, Counter.next(-1));
    }
  }
}
