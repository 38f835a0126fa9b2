from time import sleep

from gpiozero import Button, DigitalInputDevice, Motor

button, motor = Button(17), Motor(23, 24)
beam = DigitalInputDevice(27, pull_up=True, bounce_time=0.005)
beam.when_deactivated = motor.stop  # the card has passed

button.wait_for_press()
motor.forward(0.8)
sleep(1)
motor.stop()
