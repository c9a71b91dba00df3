package example.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.io.StringWriter;
import tickwheel.v1.Work.LogPage;
import tickwheel.v1.Work.Outcome;
import tickwheel.v1.Work.RunResult;
import tickwheel.v1.Work.Trigger;

/** One call of a handler. */
public final class Run {
  // A char takes at most 3 bytes of UTF-8. The admin cuts a result's texts to their exact limit.
  static final int MAX_LOG_CHARS = 64 * 1024;
  private static final int MAX_RESULT_CHARS = 16 * 1024;
  private static final int MAX_OUTPUT_BYTES = 64 * 1024;
  private static final String CUT_MARK = "[… cut]";

  record Verdict(Outcome outcome, String message) {}

  private final Trigger trigger;
  private final long startedAtMs = System.currentTimeMillis();
  private final StringBuilder log = new StringBuilder();
  private long droppedChars;
  private volatile String output = "";

  // These are under the runner's lock.
  Thread thread;
  Verdict firstAbort;
  RunResult result;
  boolean returned;
  boolean acknowledged;

  Run(Trigger trigger) {
    this.trigger = trigger;
  }

  public Trigger trigger() {
    return trigger;
  }

  /** Gives JSON to the steps that follow in a workflow. Its parents' outputs are the trigger's inputs. */
  public void output(String json) {
    if (json.getBytes(UTF_8).length > MAX_OUTPUT_BYTES) {
      throw new IllegalArgumentException("The output is larger than 64 KiB.");
    }
    output = json;
  }

  /** Adds a line to the run's log. */
  public synchronized void log(String line) {
    log.append(line).append('\n');
    if (log.length() > 2 * MAX_LOG_CHARS) {
      droppedChars += log.length() - MAX_LOG_CHARS;
      log.delete(0, log.length() - MAX_LOG_CHARS);
    }
  }

  /** What follows the cursor, up to the last {@code limit} chars. */
  synchronized LogPage logPage(long cursor, int limit) {
    long end = droppedChars + log.length();
    long start = Math.min(end, Math.max(cursor, Math.max(droppedChars, end - limit)));
    String text = (start > cursor ? CUT_MARK : "") + log.substring((int) (start - droppedChars));
    return LogPage.newBuilder().setText(text).setNextCursor(end).setFound(true).build();
  }

  Verdict call(Handler handler) {
    if (handler == null) {
      return new Verdict(Outcome.OUTCOME_FAILED, "This executor has no handler \"" + trigger.getHandler() + "\".");
    }
    try {
      String message = handler.handle(this);
      return new Verdict(Outcome.OUTCOME_SUCCEEDED, message == null ? "" : message);
    } catch (Exception | Error error) {
      var stack = new StringWriter();
      error.printStackTrace(new PrintWriter(stack));
      log(stack.toString());
      return new Verdict(Outcome.OUTCOME_FAILED, error.toString());
    }
  }

  void end(Verdict verdict) {
    String message = verdict.message();
    var builder = RunResult.newBuilder();
    if (verdict.outcome() == Outcome.OUTCOME_SUCCEEDED && !output.isEmpty()) {
      builder.setOutput(output);
    }
    result = builder
        .setRunId(trigger.getRunId())
        .setOutcome(verdict.outcome())
        .setMessage(message.length() > MAX_RESULT_CHARS ? message.substring(0, MAX_RESULT_CHARS) + CUT_MARK : message)
        .setStartedAtMs(startedAtMs)
        .setEndedAtMs(System.currentTimeMillis())
        .setLogTail(logPage(0, MAX_RESULT_CHARS).getText())
        .setHandlerStillRunning(!returned)
        .build();
  }
}
