package example.executor;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusException;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import tickwheel.v1.Session.ConnectRequest;
import tickwheel.v1.Session.ConnectResponse;
import tickwheel.v1.Session.Registered;
import tickwheel.v1.SessionServiceGrpc;
import tickwheel.v1.Work.Registration;

/** Runs the handlers of Tickwheel jobs. It holds one stream at a time, until it is closed. */
public final class Executor implements AutoCloseable {
  private static final long REGISTRATION_LIMIT_MS = 10_000;
  /** For the first attempts after a stream, since a balancer may lead straight back to an admin that has frozen. */
  private static final long QUICK_LIMIT_MS = 2000;
  private static final int QUICK_ATTEMPTS = 3;
  private static final long FIRST_PAUSE_MS = 100;
  /** Far below the lease, so that an admin that is back hears from its executors in time. */
  private static final long LONGEST_PAUSE_MS = 2000;
  private static final Duration DELIVERY_LIMIT = Duration.ofSeconds(5);
  private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(2);
  private static final Set<Code> REFUSALS = Set.of(Code.UNAUTHENTICATED, Code.PERMISSION_DENIED, Code.INVALID_ARGUMENT);
  private static final System.Logger LOG = System.getLogger("tickwheel");

  private final Settings settings;
  private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(1);
  private final Runner runner;
  private final Registration registration;
  private volatile boolean connected;
  private volatile boolean everRegistered;
  private volatile boolean leaving;

  public Executor(Settings settings, Map<String, Handler> handlers) {
    this.settings = settings;
    timers.setRemoveOnCancelPolicy(true);
    runner = new Runner(Map.copyOf(handlers), timers);
    registration = Registration.newBuilder()
        .setInstanceId(runner.instanceId)
        .setName(settings.name())
        .addAllHandlers(handlers.keySet())
        .addAllLabels(settings.labels())
        .setCapacity(settings.capacity())
        .setVersion("tickwheel-java-example")
        .build();
  }

  /** Blocks until the executor is closed. Throws if its first start is turned down. */
  public void serve() throws IOException, InterruptedException {
    try {
      long pauseMs = FIRST_PAUSE_MS;
      long quickAttempts = 0;
      for (int turn = 0; !leaving; turn = (turn + 1) % settings.admins().size()) {
        String address = settings.admins().get(turn);
        Status cause = dial(address, quickAttempts-- > 0 ? QUICK_LIMIT_MS : REGISTRATION_LIMIT_MS);
        boolean registered = connected;
        connected = false;
        if (!everRegistered && REFUSALS.contains(cause.getCode())) {
          throw new IOException(cause.getDescription(), cause.getCause());
        }
        if (registered) {
          pauseMs = FIRST_PAUSE_MS;
          quickAttempts = QUICK_ATTEMPTS;
        }
        if (!leaving && !(registered && cause.isOk())) {
          LOG.log(WARNING, "Reconnecting after {0} failed: {1} {2}", address, cause.getDescription(), detail(cause));
          Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs));
          pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
        }
      }
    } finally {
      timers.shutdownNow();
    }
  }

  /** Takes no more runs, lets running ones finish within the grace period, aborts the rest, delivers, and leaves. */
  @Override
  public void close() {
    runner.drain();
    waitUntil(settings.gracePeriod(), () -> runner.idsOf(run -> true).isEmpty());
    runner.abortAll();
    BooleanSupplier delivered = () -> runner.idsOf(run -> !run.acknowledged).isEmpty();
    waitUntil(DELIVERY_LIMIT, () -> !everRegistered || connected && delivered.getAsBoolean());
    if (!delivered.getAsBoolean()) {
      // The JVM's loggers are already closed in a shutdown hook.
      System.err.println("Stopping with results that no admin has acknowledged.");
    }
    leaving = true;
    runner.leave();
    waitUntil(FAREWELL_LIMIT, () -> !connected);
  }

  /** Serves one stream, on a connection of its own. Returns why it ended: OK if the admin asked for a new one. */
  private Status dial(String address, long registrationLimitMs) throws InterruptedException {
    ManagedChannel channel;
    try {
      channel = Grpc.newChannelBuilder(address, settings.transport()).proxyDetector(target -> null).build();
    } catch (IOException | IllegalArgumentException error) {
      return Status.INVALID_ARGUMENT.withDescription(error.getMessage());
    }
    try {
      return hold(channel, address, registrationLimitMs);
    } finally {
      runner.detach();
      channel.shutdownNow();
    }
  }

  private Status hold(ManagedChannel channel, String address, long registrationLimitMs) throws InterruptedException {
    var inbox = new Inbox();
    StreamObserver<ConnectRequest> stream = SessionServiceGrpc.newStub(channel)
        .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(settings.metadata()))
        .connect(inbox);
    stream.onNext(ConnectRequest.newBuilder().setRegister(registration).build());
    Future<?> heartbeats = null;
    try {
      Registered terms = inbox.next(registrationLimitMs).getRegistered();
      long intervalMs = terms.getHeartbeatIntervalMs();
      if (intervalMs <= 0) {
        return Status.UNAVAILABLE.withDescription("the admin did not register the executor");
      }
      // The silence limit bounds what waits to be written: an admin that does not read echoes no heartbeat.
      runner.attach(stream::onNext);
      connected = everRegistered = true;
      if (leaving) {
        runner.leave();
      }
      heartbeats = timers.scheduleWithFixedDelay(runner::beat, 0, intervalMs, MILLISECONDS);
      LOG.log(INFO, "Connected to {0}", address);
      for (ConnectResponse message; !(message = inbox.next(terms.getSilenceLimitMs())).hasGoAway(); ) {
        runner.obey(message);
      }
      return Status.OK;
    } catch (StatusException ended) {
      return ended.getStatus();
    } finally {
      if (heartbeats != null) {
        heartbeats.cancel(false);
      }
    }
  }

  private static Object detail(Status status) {
    return status.getCause() == null ? status.getCode() : status.getCause();
  }

  private static void waitUntil(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean() && System.nanoTime() - start < limit.toNanos()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(10));
    }
  }
}
