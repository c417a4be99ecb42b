const COUPONS = new Map([
  ['WELCOME10', { percent: 10 }],
  ['SPRING5', { cents: 500, minimum: 2500, until: '2030-06-01' }],
]);

/** The cents that a code takes off, never more than the subtotal. */
export function discount(code, subtotal, today) {
  const coupon = COUPONS.get(code?.trim().toUpperCase());
  if (!coupon || subtotal < (coupon.minimum ?? 0)) return 0;
  if (coupon.until && today >= new Date(coupon.until)) return 0;
  const cents = coupon.cents ?? Math.round((subtotal * coupon.percent) / 100);
  return Math.min(cents, subtotal);
}
