"""A top-down racer. pygame-ce draws it, and hairpin is its physics, its rules and its rivals.

    pip install pygame-ce
    python pygame_racer.py

The arrow keys drive, Space is the handbrake, R rescues you, and 1 to 9 toggle the overlays.
"""

import argparse

import numpy as np
import pygame

import hairpin as hp

SIZE = (1100, 700)
PAINTS = ["#ffd23f", "#ee4266", "#3a86ff", "#f4f4f4", "#9b5de5", "#ff8c42"]
GROUNDS = {"tarmac": "#45484f", "kerb": "#c8443c", "grass": "#4c7f45", "wet": "#3c5068"}
SQUARE = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) / 2


class Scenery:
    """The very triangles that the wheels roll on, so what you see is what grips."""

    def __init__(self, track):
        ground = track.ground
        self.track, self.corners = track, ground.vertices[ground.triangles]
        self.low, self.high = self.corners[..., :2].min(axis=1), self.corners[..., :2].max(axis=1)
        colours = [GROUNDS.get(surface.name, "#a8916a") for surface in ground.surfaces]
        self.colours = np.array(colours)[ground.triangle_surfaces]

    def draw(self, screen, view):
        screen.fill("#35603a")
        low, high = view.pick([(0, SIZE[1]), (SIZE[0], 0)])[:, :2]
        seen = ((self.high > low) & (self.low < high)).all(axis=1)
        triangles = view.to_screen(self.corners[seen]).pixel.tolist()
        for corners, colour in zip(triangles, self.colours[seen].tolist(), strict=True):
            pygame.draw.polygon(screen, colour, corners)
        for barrier in self.track.barriers:
            pygame.draw.lines(screen, "#d7dbe0", False, view.to_screen(barrier.points).pixel, 5)
        left, right = self.track.widths(0)
        pygame.draw.line(
            screen, "white", *view.to_screen(self.track.point(0, [left, -right]))[0], 8
        )


def draw_car(screen, view, car, paint):
    position, _, heading = car.pose  # between two steps, so it is smooth at any frame rate

    def block(colour, centre, length, width, angle):
        cos, sin = np.cos(angle), np.sin(angle)
        corners = centre + SQUARE * (length, width) @ [(cos, sin, 0), (-sin, cos, 0)]
        pygame.draw.polygon(screen, colour, view.to_screen(corners).pixel)

    for wheel in car.wheels:
        hub = wheel.hub - car.position + position
        block("#111111", hub, 0.75, 0.45, heading + wheel.steer_angle)
    body = car.spec.body
    block(paint, position, body.length, 0.85 * body.width, heading)
    block("#1d2733", position - 0.1 * car.forward, 0.5 * body.length, 0.7 * body.width, heading)
    block(paint, position - 0.25 * car.forward, 0.25 * body.length, 0.7 * body.width, heading)


def draw_sketch(screen, font, flat):
    for start, end, colour, width in flat.lines:
        pygame.draw.line(screen, colour, start, end, max(round(width), 1))
    for pixel, colour, size in flat.dots:
        pygame.draw.circle(screen, colour, pixel, size / 2)
    taken = []
    for pixel, text, colour in flat.labels:
        label = font.render(f" {text} ", True, colour, "#14181d")
        place = label.get_rect(bottomleft=pixel).move(8, -18)
        while place.collidelist(taken) >= 0:
            place.y -= place.height
        taken.append(screen.blit(label, place))


def draw_board(screen, font, race):
    mine = next(row for row in race.standings() if row.car == 0)
    clock = hp.format_time(mine.current_lap_time) if race.time > 0 else f"{-race.time // 1 + 1:.0f}"
    rows = [(f"Laps done: {mine.laps}    {clock}", "white")]
    rows += [(f"{row.rank}  {row.name}", PAINTS[row.car]) for row in race.standings()]
    pygame.draw.rect(screen, "#14181d", (12, 12, 240, 16 + 24 * len(rows)), border_radius=8)
    for line, (text, colour) in enumerate(rows):
        screen.blit(font.render(text, True, colour), (24, 24 + 24 * line))


def drive(car, keys):
    up, down = keys[pygame.K_UP], keys[pygame.K_DOWN]
    backing = down and car.local_velocity[0] < 0.5
    car.control(throttle=up or backing, brake=down and not backing, gear=-1 if backing else "auto")
    car.control(steer=keys[pygame.K_LEFT] - keys[pygame.K_RIGHT], handbrake=keys[pygame.K_SPACE])


def main():
    parser = argparse.ArgumentParser(description="A top-down racer.")
    parser.add_argument("--track", default="circuit")
    parser.add_argument("--screenshot", help="let a computer drive, save this picture, and stop")
    parser.add_argument("--seconds", type=float, default=14, help="how long it drives for")
    options = parser.parse_args()

    track, spec = hp.load_track(options.track), hp.load_car("arcade")
    race = hp.Race(hp.World(track), laps=3)
    me = race.add_car(spec, name="You", driver=hp.Driver(0.6) if options.screenshot else None)
    for name in ("Ruby", "Cobalt", "Chalk", "Violet", "Amber"):
        race.add_car(spec, name=name, driver=hp.Driver(skill=0.7))
    overlays, scenery = hp.Overlays(race, "velocity,lines"), Scenery(track)

    pygame.init()
    screen, clock = pygame.display.set_mode(SIZE), pygame.time.Clock()
    font, small_font = pygame.font.Font(None, 26), pygame.font.Font(None, 20)
    running = True
    while running:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else 0
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                running = False
            elif pygame.K_1 <= key <= pygame.K_9:
                overlays.toggle(overlays.NAMES[key - pygame.K_1])
            elif key == pygame.K_r and race.time > 0:
                race.rescue(me)
        if options.screenshot:
            race.run(options.seconds)
            running = False
        else:
            drive(me, pygame.key.get_pressed())
            race.advance(clock.tick(60) / 1000)

        view = hp.View.from_above(me.pose.position + 0.3 * me.velocity, SIZE, span=55)
        scenery.draw(screen, view)
        for car, paint in zip(race.cars, PAINTS, strict=True):
            draw_car(screen, view, car, paint)
        draw_sketch(screen, small_font, overlays.sketch(me).to_screen(view))
        draw_board(screen, font, race)
        pygame.display.flip()

    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(f"You drove {me.distance:.0f} m")
    pygame.quit()


if __name__ == "__main__":
    main()
