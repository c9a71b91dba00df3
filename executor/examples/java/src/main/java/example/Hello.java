package example;

import example.executor.Executor;
import example.executor.Run;
import example.executor.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import tickwheel.v1.Work.Trigger;

/** A hello world, with the handlers that {@code tickwheel conformance} calls. */
public final class Hello {
  private Hello() {}

  static String hello(Run run) {
    Trigger trigger = run.trigger();
    run.log("Hello, " + trigger.getParam());
    return "Hello, %s, from shard %d/%d"
        .formatted(trigger.getParam(), trigger.getShardIndex(), trigger.getShardTotal());
  }

  /** As a step of a workflow, it hands its parents' outputs on. */
  static String relay(Run run) {
    run.output(run.trigger().getInputs());
    return "";
  }

  static String fail(Run run) {
    throw new IllegalStateException(run.trigger().getParam());
  }

  /** Returns as soon as it is interrupted, as every long handler should. */
  static String sleep(Run run) throws InterruptedException {
    run.log("sleeping");
    Thread.sleep(Long.parseLong(run.trigger().getParam()));
    return "";
  }

  /** Ignores a timeout or kill. */
  static String stubborn(Run run) {
    long millis = Long.parseLong(run.trigger().getParam());
    return new CompletableFuture<String>().completeOnTimeout("", millis, TimeUnit.MILLISECONDS).join();
  }

  public static void main(String[] arguments) throws InterruptedException {
    try {
      var executor = new Executor(
          Settings.fromEnvironment(),
          Map.of(
              "hello", Hello::hello,
              "relay", Hello::relay,
              "fail", Hello::fail,
              "sleep", Hello::sleep,
              "stubborn", Hello::stubborn));
      Runtime.getRuntime().addShutdownHook(new Thread(executor::close));
      executor.serve();
    } catch (IOException | IllegalArgumentException error) {
      System.err.println("error: " + error.getMessage());
      System.exit(1);
    }
  }
}
