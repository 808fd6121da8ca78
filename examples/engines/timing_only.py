"""A pygame-ce game with its own movement, in pixels. hairpin only times it.

    pip install pygame-ce
    python timing_only.py

The arrow keys fly the yellow ship. `hp.Timing` adds laps, positions and the rules on short cuts.
"""

import argparse

import pygame
from pygame import Vector2

import hairpin as hp

SIZE, ROAD, LAPS = (1100, 700), 84, 2
COURSE = [(520, 610), (860, 600), (1000, 440), (950, 160), (760, 120), (650, 330), (480, 340)]
COURSE += [(400, 150), (180, 190), (100, 420), (220, 590)]
PAINTS = {"You": "#ffd23f", "Ruby": "#ee4266", "Cobalt": "#3a86ff", "Mint": "#3ddc97"}
METRES = hp.Axes("screen", scale=6).inverse  # 6 pixels to the metre, and y counts downwards


class Ship:
    """The game's own physics: thrust, drag and a rudder."""

    def __init__(self, position, thrust):
        self.position, self.velocity, self.nose = Vector2(position), Vector2(), Vector2(1, 0)
        self.thrust = thrust

    def fly(self, power, rudder, dt):
        self.nose.rotate_ip(220 * rudder * dt)
        self.velocity += (self.thrust * power * self.nose - 3 * self.velocity) * dt
        self.position += self.velocity * dt

    def follow(self, middle, dt):
        nearest = min(range(len(middle)), key=lambda i: self.position.distance_to(middle[i]))
        aim = middle[(nearest + 7) % len(middle)] - self.position - 0.2 * self.velocity
        self.fly(1, pygame.math.clamp(3 * self.nose.cross(aim.normalize()), -1, 1), dt)


def draw(screen, font, edges, ships, standings):
    screen.fill("#10142a")
    left, right = edges
    pygame.draw.polygon(screen, "#272e55", left + right[::-1])
    for edge in edges:
        pygame.draw.aalines(screen, "#7fd8ff", True, edge)
    pygame.draw.line(screen, "white", left[0], right[0], 5)
    for ship, paint in zip(ships, PAINTS.values(), strict=True):
        tail = ship.position - 6 * ship.nose
        pygame.draw.line(screen, "#6a74ad", tail, tail - 0.2 * ship.velocity, 3)
        hull = [(16, 0), (10, 135), (4, 180), (10, -135)]
        corners = [ship.position + reach * ship.nose.rotate(angle) for reach, angle in hull]
        pygame.draw.polygon(screen, paint, corners)
    for row in standings:
        note = "wrong way" if row.wrong_way else "short cut: go back" if row.short_cut else ""
        best = "" if row.best_lap is None else hp.format_time(row.best_lap)
        lap = "finished" if row.finished else f"lap {row.laps + 1}/{LAPS}"
        for x, text in ((380, f"{row.rank}  {row.name}"), (510, lap), (610, note or best)):
            screen.blit(font.render(text, True, PAINTS[row.name]), (x, 400 + 27 * row.rank))


def main():
    parser = argparse.ArgumentParser(description="A game that hairpin only times.")
    parser.add_argument("--screenshot", help="let a computer fly, save this picture, and stop")
    parser.add_argument("--seconds", type=float, default=17, help="how long it flies for")
    options = parser.parse_args()

    track = hp.Track.from_points(METRES.position(COURSE), width=ROAD / 6)
    timing = hp.Timing(track, car_count=len(PAINTS), laps=LAPS, names=list(PAINTS))

    edges = [METRES.inverse.position(edge[:, :2]).tolist() for edge in track.edges(spacing=2)]
    middle = [Vector2(left).lerp(right, 0.5) for left, right in zip(*edges, strict=True)]
    ships = [Ship((500 - 30 * n, 595 + 30 * (n % 2)), thrust=680 - 25 * n) for n in range(4)]
    pygame.init()
    screen, clock = pygame.display.set_mode(SIZE), pygame.time.Clock()
    font, time = pygame.font.Font(None, 28), 0.0
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        positions = METRES.position([tuple(ship.position) for ship in ships])
        for event in timing.update(time, positions):
            if event.kind == "lap":
                print(list(PAINTS)[event.car], "lap", event.lap, hp.format_time(event.lap_time))

        if not options.screenshot or time >= options.seconds:
            draw(screen, font, edges, ships, timing.standings())
            pygame.display.flip()
            if options.screenshot:
                pygame.image.save(screen, options.screenshot)
                break
        dt = 1 / 30 if options.screenshot else min(clock.tick(60) / 1000, 0.05)
        time += dt
        if not options.screenshot:
            keys = pygame.key.get_pressed()
            ships[0].fly(keys[pygame.K_UP], keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], dt)
        for ship in ships if options.screenshot else ships[1:]:
            ship.follow(middle, dt)
    pygame.quit()


if __name__ == "__main__":
    main()
